//! The codes that the check can give. A code is the format's; its name here is ours.

use std::fmt;

use crate::diagnostic::Severity;

/// Names a rule of the format, such as `NIKA-DAG-001`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(&'static str);

macro_rules! codes {
    ($($name:ident = $code:literal,)*) => {
        impl Code {
            $(pub(crate) const $name: Self = Self(concat!("NIKA-", $code));)*
        }
    };
}

codes! {
    ANCHOR = "YAML-001",
    ALIAS = "YAML-002",
    MERGE_KEY = "YAML-003",
    REPEATED_KEY = "YAML-004",
    LONG_SCALAR = "YAML-005",
    FOREIGN_TAG = "YAML-006",
    KEY_NOT_TEXT = "YAML-007",
    NOT_FINITE = "YAML-008",
    DEEP_NESTING = "YAML-009",
    LARGE_SOURCE = "YAML-010",
    ENCODING = "YAML-011",

    NOT_YAML = "PARSE-001",
    INCOMPLETE_ENVELOPE = "PARSE-002",
    WORKFLOW_NAME = "PARSE-003",
    UNKNOWN_KEY = "PARSE-005",
    TASK_ID = "PARSE-006",
    REPEATED_TASK = "PARSE-007",
    NO_VERB = "PARSE-008",
    SEVERAL_VERBS = "PARSE-009",
    TIMEOUT_SHAPE = "PARSE-010",
    RETRY_SHAPE = "PARSE-011",
    ON_ERROR_SHAPE = "PARSE-012",
    RESERVED_EXTRACT = "PARSE-013",
    SECRET_SHAPE = "PARSE-014",
    REPEATED_ENTRY = "PARSE-017",
    MISSING_FIELD = "PARSE-018",
    WRONG_SHAPE = "PARSE-019",
    TASK_LIST = "PARSE-022",
    TASK_ID_FIELD = "PARSE-023",
    DEPENDS_ON = "PARSE-024",
    DECODE_STRUCTURED = "PARSE-025",
    AMBIENT_VIRTUAL = "PARSE-026",
    SEEDED_SYSTEM = "PARSE-027",
    NEEDS_ENTROPY = "PARSE-028",

    RETIRED_VARS = "VALUES-001",
    RETIRED_ENV = "VALUES-002",
    UNKNOWN_ROOT = "VALUES-003",

    UNDECLARED = "VAR-001",
    IMPOSSIBLE_PATH = "VAR-003",
    JQ_FAILED = "VAR-004",
    BAD_EXPRESSION = "VAR-005",
    TYPE_MISMATCH = "VAR-006",
    BYTES_IN_TEXT = "VAR-007",
    UNCLOSED_TEMPLATE = "VAR-008",
    OUTPUT_TYPE = "VAR-009",
    BARE_TASK = "VAR-020",
    TASK_OUT_OF_PLACE = "VAR-021",

    CYCLE = "DAG-001",
    UNKNOWN_PRODUCER = "DAG-002",
    RECOVER_DOWNSTREAM = "DAG-004",
    UNKNOWN_CONDITION = "DAG-005",
    NEVER_RUNS = "DAG-006",
    UNKNOWN_STATUS = "DAG-007",
    UNKNOWN_GROUP = "DAG-008",
    UNWIND_IN_GROUP = "DAG-009",

    BAD_TYPE = "TYPE-001",
    RETURNS_AND_SCHEMA = "TYPE-003",
    UNDECODABLE_RETURNS = "TYPE-004",
    BAD_PATTERN = "TYPE-006",
    DEFAULT_MISFIT = "DEFAULT-001",
    UNKNOWN_PROVIDER = "PROVIDER-001",

    UNKNOWN_TOOL = "INVOKE-001",
    BAD_ARGUMENTS = "BUILTIN-001",
    DONE_ALONE = "BUILTIN-DONE-001",
    COMPOSE_ALONE = "BUILTIN-COMPOSE-001",
    VALIDATE_SCHEMA = "BUILTIN-VALIDATE-001",
    SKILL_PATH = "AGENT-003",
    SKILL_FRONT_MATTER = "AGENT-004",

    CHILD_TARGET = "COMP-001",
    CHILD_PERMITS = "COMP-002",
    CALL_CYCLE = "COMP-003",
    CHILD_CONTRACT = "COMP-004",

    NO_PERMITS = "AUTH-006",
    TEMPLATED_PERMIT = "AUTH-007",
    UNTRUSTED_ESCAPE = "AUTH-008",
    FORBIDDEN_VARIABLE = "AUTH-009",
    WILDCARD_HOST = "AUTH-010",
    NEEDLESS_LIFT = "AUTH-011",

    BLOCKED_COMMAND = "SEC-001",
    OUTSIDE_PERMITS = "SEC-004",
    NOT_PUBLIC = "SEC-005",
    SECRET_TO_SINK = "SEC-006",
    SECRET_TO_OUTPUTS = "SEC-007",
    FETCHED_CODE = "SEC-008",
    UNGATED_WAY_OUT = "SEC-009",
    APPROVAL = "SEC-010",
    RACING_WRITES = "SEC-012",
    RUNS_AFTER_NO = "SEC-014",
    EXEC_AFTER_NETWORK = "SEC-015",

    TOO_LARGE = "LIMIT-001",
    UNUSED_GRANT = "DRIFT-001",
}

impl Code {
    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// `NIKA-BUILTIN` for both `NIKA-BUILTIN-001` and `NIKA-BUILTIN-DONE-001`.
    pub fn namespace(self) -> &'static str {
        let second_dash = self.0.match_indices('-').nth(1);
        second_dash.and_then(|(at, _)| self.0.get(..at)).unwrap_or(self.0)
    }

    pub fn category(self) -> &'static str {
        match (self, self.namespace()) {
            (Self::NOT_YAML | Self::WORKFLOW_NAME, _) => "parse_error",
            (Self::TOO_LARGE, _) => "budget_error",
            (Self::IMPOSSIBLE_PATH, _) => "variable_error",
            (Self::NEEDLESS_LIFT, _) => "validation_error",
            (Self::CHILD_PERMITS, _) | (_, "NIKA-SEC" | "NIKA-AUTH") => "security_error",
            (Self::UNDECLARED | Self::JQ_FAILED | Self::TYPE_MISMATCH | Self::BYTES_IN_TEXT, _) => {
                "variable_error"
            }
            _ => "validation_error",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::UNUSED_GRANT => Severity::Hint,
            _ => Severity::Error,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
