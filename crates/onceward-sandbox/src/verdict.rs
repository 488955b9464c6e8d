//! The answer to "may this happen?", and the record that is made of it before it does.

use std::io;

/// The kind of thing that was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    Fs,
    Net,
    Exec,
    Tool,
    Env,
    /// An untrusted value that could turn an argument into code.
    Taint,
    /// A URL that names a file which runs when it is loaded.
    Code,
}

impl Plane {
    /// Its name in a trace.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fs => "fs",
            Self::Net => "net",
            Self::Exec => "exec",
            Self::Tool => "tool",
            Self::Env => "env",
            Self::Taint => "taint",
            Self::Code => "data-as-code",
        }
    }
}

/// What holds an effect to its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Our own code, which performs the effect.
    Sink,
    /// The kernel, around a child process.
    Os,
}

impl Layer {
    /// Its name in a trace.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sink => "sink",
            Self::Os => "os",
        }
    }
}

/// The rule behind a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The permits do not grant it.
    Permits,
    /// A non-public address or a service port, which no grant opens.
    Floor,
    /// A command on the blocklist, which no grant opens.
    Blocklist,
}

impl Rule {
    pub fn code(self) -> &'static str {
        match self {
            Self::Permits => "NIKA-SEC-004",
            Self::Floor => "NIKA-SEC-005",
            Self::Blocklist => "NIKA-SEC-001",
        }
    }
}

/// One judgement of one effective value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a verdict stops nothing until it is enforced"]
pub struct Verdict {
    pub plane: Plane,
    /// What was judged: a path, host, program, tool or variable name.
    pub gate: String,
    /// A whole sentence, without its full stop, that names the gate.
    pub why: String,
    pub layer: Layer,
    /// The rule that refuses the effect, if one does.
    pub refused_by: Option<Rule>,
}

impl Verdict {
    pub fn allow(plane: Plane, gate: impl ToString, why: impl Into<String>) -> Self {
        Self {
            plane,
            gate: gate.to_string(),
            why: why.into(),
            layer: Layer::Sink,
            refused_by: None,
        }
    }

    /// A refusal by [`Rule::Permits`].
    pub fn deny(plane: Plane, gate: impl ToString, why: impl Into<String>) -> Self {
        Self::allow(plane, gate, why).by(Rule::Permits)
    }

    /// The same, refused by `rule`.
    pub fn by(self, rule: Rule) -> Self {
        Self { refused_by: Some(rule), ..self }
    }

    /// The same, enforced at `layer`.
    pub fn at(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    pub fn is_allowed(&self) -> bool {
        self.refused_by.is_none()
    }

    /// `allow` or `deny`, as a trace has it.
    pub fn decision(&self) -> &'static str {
        if self.is_allowed() { "allow" } else { "deny" }
    }

    /// Puts the verdict on record. The effect may follow only if this returns `Ok`.
    pub fn enforce(self, witness: &dyn Witness) -> Result<(), SinkError> {
        witness.record(&self).map_err(SinkError::Unrecorded)?;
        Ok(self.into_result()?)
    }

    /// The outcome alone, for a caller that performs no effect.
    pub fn into_result(self) -> Result<(), Refusal> {
        let Self { plane, gate, why, refused_by, .. } = self;
        refused_by.map_or(Ok(()), |rule| Err(Refusal { rule, plane, gate, why }))
    }
}

/// Takes down each verdict before its effect. If it fails, the effect does not happen.
pub trait Witness: Send + Sync {
    fn record(&self, verdict: &Verdict) -> io::Result<()>;
}

impl<F: Fn(&Verdict) -> io::Result<()> + Send + Sync> Witness for F {
    fn record(&self, verdict: &Verdict) -> io::Result<()> {
        self(verdict)
    }
}

/// An effect that the boundary does not admit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{why}")]
pub struct Refusal {
    pub rule: Rule,
    pub plane: Plane,
    pub gate: String,
    pub why: String,
}

impl Refusal {
    pub fn code(&self) -> &'static str {
        self.rule.code()
    }
}

/// Why a sink did nothing. Each sink's own error wraps this beside the ways its effect can fail.
#[derive(Debug, thiserror::Error)]
pub enum SinkError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("nothing was done, because the verdict could not be recorded: {0}")]
    Unrecorded(io::Error),
}
