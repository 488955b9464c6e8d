//! The commands that take a newcomer from a proposal to verified evidence.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{project::Project, repository};

/// Each path that is text is quoted for a shell.
pub(super) struct Tour {
    /// The command that puts this program on the `PATH`, if it is not there: `cargo run` does not.
    find_program: String,
    folder: String,
    private: String,
    reviewer: String,
    repository: String,
    /// A tag that no earlier tour has used, so that there is a change to review.
    release: u64,
    program: PathBuf,
    agent_token: PathBuf,
}

impl Tour {
    pub(super) fn of(project: &Project) -> io::Result<Self> {
        let program = env::current_exe()?;
        let find_program = match program.parent().filter(|_| !is_first_on_path(&program)) {
            Some(folder) => format!("\n    export PATH={}:\"$PATH\"", quote(folder)?),
            None => String::new(),
        };
        Ok(Self {
            find_program,
            folder: quote(&project.folder)?,
            private: quote(&project.private)?,
            reviewer: quote(&project.private.join("reviewer.token"))?,
            repository: quote(&project.repository())?,
            release: repository::count_commits(&project.repository())? + 1,
            program,
            agent_token: project.folder.join("deployer.token"),
        })
    }

    /// Commands, and nothing else, are indented by four spaces.
    pub(super) fn text(&self, url: &str, invitation: Option<String>) -> String {
        let link = invitation.map(|code| format!("#/invitation/{code}")).unwrap_or_default();
        let Self { find_program, folder, private, reviewer, repository, release, .. } = self;
        let mcp = self.mcp_settings(url);
        format!(
            r#"
Onceward is serving a starter project. Leave it running, and open another terminal:

    cd {folder}{find_program}
    export ONCEWARD_URL={url}

1. As the agent, propose a new image tag. Nothing is sent: it waits for a person.

    onceward propose git.file.set_value.v1 --input value=v{release} --token-file deployer.token

2. As the reviewer, read the exact change and answer y. Onceward pushes it once.

    onceward approve --token-file {reviewer}

   Or review it in the console. This link signs you in as the reviewer, once:
   {url}/console{link}

3. See the commit, then export the signed evidence and verify it offline.

    git --no-pager --git-dir {repository} show main
    onceward evidence --token-file deployer.token > evidence.json
    onceward keys > keys.json
    onceward verify evidence.json --keys keys.json

To put your own agent in the deployer's place, add this to its MCP settings, such as .mcp.json:

{mcp}

People's tokens, the store, the signing key and the repository are outside the project, in
{private}
An agent that runs as you, with no sandbox, can still reach them, and can edit onceward.yaml.
For real work, run `onceward serve` as another user or on another machine.
"#
        )
    }

    fn mcp_settings(&self, url: &str) -> String {
        let [program, token] =
            [&self.program, &self.agent_token].map(|p| json!(p.to_string_lossy()));
        format!(
            r#"{{"mcpServers": {{"onceward": {{
  "command": {program},
  "args": ["mcp", "--token-file", {token}],
  "env": {{"ONCEWARD_URL": "{url}"}}
}}}}}}"#
        )
    }
}

fn quote(path: &Path) -> io::Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy()).map_err(io::Error::other)?.into_owned())
}

fn is_first_on_path(program: &Path) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let first = env::split_paths(&path).find_map(|dir| dir.join("onceward").canonicalize().ok());
    first.is_some_and(|first| first == program)
}
