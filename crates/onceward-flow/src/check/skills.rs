//! An agent's skills: Markdown files that start with YAML front matter.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use onceward_sandbox::Permits;
use serde::Deserialize;

use super::{Files, Skill};
use crate::authority;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::suggest::quoted;
use crate::syntax::{TaskIndex, Verb, Workflow};
use crate::yaml::MAX_SOURCE_BYTES;

const MAX_SKILLS: usize = 256;

type Loaded = Result<Arc<Skill>, (Code, String)>;

pub(super) fn load(
    workflow: &Workflow,
    directory: &Path,
    permits: &Permits,
    files: &dyn Files,
    found: &mut Diagnostics,
) -> BTreeMap<TaskIndex, Vec<Arc<Skill>>> {
    let mut by_task = BTreeMap::<_, Vec<_>>::new();
    let mut by_path = HashMap::<&str, Loaded>::new();
    for (index, task) in workflow.tasks.values().enumerate() {
        let Verb::Agent(agent) = &task.verb else { continue };
        // The audit reports the others. They are not opened, so it cannot tell whether they exist.
        for path in agent.skills.iter().filter(|path| authority::admits_skill(permits, path)) {
            let is_full = by_path.len() >= MAX_SKILLS;
            let loaded = by_path.entry(path.as_str()).or_insert_with(|| {
                if is_full {
                    return Err(unreadable(format!("a workflow has at most {MAX_SKILLS} skills")));
                }
                parse(&files.read_skill(directory, path, permits).map_err(unreadable)?)
            });
            match loaded {
                Ok(skill) => by_task.entry(index).or_default().push(Arc::clone(skill)),
                Err((code, problem)) => {
                    let message = format!("the skill {} {problem}", quoted(path));
                    let remedy = match *code {
                        Code::SKILL_PATH => "give a text file's path, relative to this file",
                        _ => "start it with `name:` and `description:`, between two lines of `---`",
                    };
                    found.report(*code, path.span, message, remedy);
                }
            }
        }
    }
    by_task
}

fn unreadable(why: impl std::fmt::Display) -> (Code, String) {
    (Code::SKILL_PATH, format!("cannot be read: {why}"))
}

fn parse(bytes: &[u8]) -> Loaded {
    #[derive(Deserialize)]
    struct FrontMatter {
        name: String,
        description: String,
    }

    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(unreadable(format!("it is larger than {MAX_SOURCE_BYTES} bytes")));
    }
    let text = str::from_utf8(bytes).map_err(|_| unreadable("it is not UTF-8"))?;
    let lacks = |what: &str| (Code::SKILL_FRONT_MATTER, format!("has no {what}"));
    let is_fence = |line: &&str| line.trim_end() == "---";
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut sections = lines.splitn(3, is_fence);
    let (Some([]), Some(front), Some(body)) = (sections.next(), sections.next(), sections.next())
    else {
        return Err(lacks("front matter"));
    };
    match serde_saphyr::from_str(&front.join("\n")) {
        Ok(FrontMatter { name, description })
            if !name.trim().is_empty() && !description.trim().is_empty() =>
        {
            Ok(Arc::new(Skill { name, description, body: body.join("\n") }))
        }
        _ => Err(lacks("`name` and `description` in valid YAML front matter")),
    }
}
