//! Why something was refused, rejected or left unknown.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

/// A stable code, and a message that names the rule or the missing evidence.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{code}: {message}")]
pub struct Reason {
    pub code: Code,
    pub message: String,
    /// The other operation that the message is about, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<Uuid>,
}

impl Reason {
    /// Messages quote callers and targets, whose text has no bound of its own.
    const MAX_BYTES: usize = 2000;

    pub(crate) fn about(self, operation: Uuid) -> Self {
        Self { operation_id: Some(operation), ..self }
    }
}

/// Declares each code beside the step that its reader should take next.
macro_rules! codes {
    ($($name:ident => $next_step:literal,)*) => {
        /// Later releases add codes, so treat one that you do not know like any other refusal.
        #[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        pub enum Code {
            $($name,)*
            /// Stands for a code of a later release. Never sent.
            #[serde(other)]
            Unrecognized,
        }

        impl Code {
            pub fn next_step(self) -> &'static str {
                match self {
                    $(Self::$name => $next_step,)*
                    Self::Unrecognized => "Read the message; this program is older than the server.",
                }
            }
        }
    };
}

codes! {
    // A request that stored nothing.
    MalformedJson => "Correct the JSON at the place named and send it again.",
    InvalidRequest => "Correct the field named and send the request again.",
    BodyTooLarge => "Send a smaller request.",
    RequestTimeout => "Send the whole request without pausing.",
    MethodNotAllowed => "Use a method that the Allow header lists.",
    Unauthenticated => "Send a valid token as `Authorization: Bearer <token>`.",
    Forbidden => "Ask someone who has that right.",
    NotFound => "Check the id, and that your identity may see it.",
    IdempotencyConflict => "Send the original request to follow it, or use a new key for a new change.",
    GrantTooWide => "Ask for no more than the parent grant allows.",
    SelfApproval => "Ask an approver who has no part in the operation.",
    AlreadyApproved => "Wait for another approver.",
    ApprovalMismatch => "Read the operation again and review what it says now.",
    ReviewClosed => "Read the operation to see how it stands.",
    StandingApprovalRefused => "Approve it without a standing approval, or ask for a narrower one.",
    Purged => "Use the evidence that was exported before retention removed its content.",
    NotUnknown => "Read the operation to see how it stands.",
    NotFenceable => "Check the target by hand, then have two admins run `onceward release`.",
    ConfigurationStale => "Send the same request again. If that goes on, reload this node with the active configuration.",
    StoreUnavailable => "Send the same request again later, with the same key.",
    LedgerHalted => "Ask an admin to run `onceward ledger verify`, which says where the damage is.",
    RateLimited => "Wait a second, then send the same request again, and send fewer.",
    TooManyRequests => "Let some of your open requests finish, then send the same one again.",
    BacklogFull => "Send the same request again later; if this lasts, an admin should check the connection.",
    IssuerUnavailable => "Try again later; an admin should check the issuer's key set.",

    // The registry, and workspaces.
    AlreadyExists => "Use the one that exists, or choose another name.",
    VersionImmutable => "Register the change as a new version.",
    InvalidCard => "Correct the agent's card, then register it again.",
    AddressRefused => "Ask an admin to add the agent's network to `router.allowNetworks`.",
    ProofFailed => "Serve the draft's `challenge` at its `challengeUrl`, or ask an admin to attest.",
    AgentUnpublished => "Publish the version first.",
    AgentSuspended => "Ask the agent's owner, or install another version.",
    AgentRevoked => "Install another version.",
    AcceptanceRequired => "Read the new version's permissions, and give `acceptedPermissions`.",

    // A call that was refused before any agent heard of it.
    MissingInput => "Give `input`: an A2A message with at least one part.",
    InvalidInput => "Correct the message as the detail says.",
    AgentNotInstalled => "Install the agent in this workspace.",
    InstallationDisabled => "Ask the workspace's owner, who can enable the agent or install it again.",
    PermissionNotAccepted => "Ask the workspace's owner to accept a permission that allows this.",
    CallLimitExceeded => "Do not call again within this trace; finish with what you have.",
    InvocationEnded => "Stop: the invocation is over, and nothing more can be done in its name.",

    // An invocation that did not succeed. The agent may have acted.
    InputRequired => "Send the answer in a message that has this task's `taskId`.",
    AuthRequired => "Do what the agent asks, then send a message that has this task's `taskId`.",
    AgentUnavailable => "The agent was not reached, or did not take the request. Tell its owner.",
    AgentFailed => "Read the trace for what it did before it failed, and tell the agent's owner.",
    AgentProtocolError => "Read the trace for what it did, and tell the agent's owner.",
    AgentReplyTooLarge => "Read the trace for what it did, then ask the agent for less.",
    InvocationTimedOut => "Read the trace for what it did before calling again.",
    InvocationCanceled => "Read the trace for what it did before calling again.",
    InvocationInterrupted => "Read the trace for what it did before calling again.",

    // A task.
    StaleEpoch => "Stop: your lease or round is over. Do nothing more under it.",
    LeaseHeld => "Try again once the lease has ended, or take another task.",
    BackingOff => "Try again at the time named.",
    TakeoverForbidden => "Leave the task to the worker that began it.",
    CheckpointOutOfOrder => "Send the checkpoint that your lease allows next.",
    TaskSettled => "Read the task to see how it ended.",
    TaskFailed => "Remove the cause that the worker gave, then create a task under a new key.",
    TaskCanceled => "Create a task under a new key if the work is still wanted.",
    AttemptsExhausted => "Find out why its workers fail, then create a task under a new key.",
    DeadlineExceeded => "Create a task under a new key if the work is still wanted.",

    // A session.
    ProtocolUnsupported => "Offer a protocol version that the message names.",
    SessionClosed => "Open a new session.",
    SequenceGap => "Send the frames that were missed first, from the number named.",
    SequenceRepeat => "That frame was taken already; go on from the number named.",
    PartialResult => "Close on a FINAL frame, or on none.",
    BarrierMismatch => "Name the same participants as those who came first.",
    BarrierWaiting => "Wait until the barrier is released.",
    AlreadyVoted => "Open a new round with EPOCH to vote again.",
    NoQuorum => "Gather more votes for this very proposal, or open a new round.",
    LockHeld => "Wait until the lock is released or has expired.",
    LockStale => "Take the lock again, in a new round if this one has committed.",
    RoundAborted => "Open a new round with EPOCH.",
    RoundCommitted => "Open a new round with EPOCH.",

    // A mandate.
    MandateKilled => "Stop. Only a new mandate lets the agent act again.",
    MandateLapsed => "Stop. Only a new mandate lets the agent act again.",
    MandateExpired => "Stop. Only a new mandate lets the agent act again.",
    MandateEscalated => "Wait until the person whom it was escalated to resumes the mandate.",
    MandateImmutable => "Have a person kill this mandate and issue another.",
    ActionProhibited => "Do not look for another way to do it. Escalate if it seems needed.",
    QuietPeriod => "Wait until the quiet period is over, or escalate.",
    ActionRateExceeded => "Wait until the window has room, or escalate.",
    NotificationLimit => "Wait until the window has room, or escalate.",
    ComputeExhausted => "Stop, and ask for a new mandate.",
    NotSubscribed => "Ask only for the event types that the mandate lists.",
    SelfRenewal => "Ask a person whom the mandate names.",
    DelegationForbidden => "Do the work yourself, or ask for a mandate that allows delegation.",
    InvalidEvent => "Correct the event as the detail says, and send it again.",

    // A staged operation.
    SignatureRequired => "Sign with your registered key: `onceward approve ID --key FILE`.",
    SignatureInvalid => "Sign exactly the statement for this, with a key that is registered as yours.",
    NotPrepared => "Read the operation; commit it once it is ADMITTED.",
    PreparationMismatch => "Commit the action that was prepared, or propose the changed one under a new key.",
    PreparationExpired => "If the change is still wanted, propose it under a new key.",
    NotSettled => "Ask again once the operation has an outcome.",

    // An operation that was refused before anything was sent.
    OutOfScope => "Propose something that your grants allow (`onceward me`), or ask an admin for a grant.",
    GrantAmbiguous => "Propose again under a new key, naming one grant in `grantRef`.",
    GrantExpired => "Ask for a new grant, then propose under a new key.",
    GrantRevoked => "Ask for a new grant, then propose under a new key.",
    IdentityRemoved => "Ask an admin for a grant from a registered identity.",
    Frozen => "Do not retry until the freeze is lifted (`onceward freeze --list`); then propose under a new key.",
    PolicyDenied => "Propose something else, or ask an admin to change the policy.",
    Shadowed => "Nothing was sent, and no retry will be. Tell your user that the change was not made.",
    InvalidCompensation => "Name a committed operation on this target, and the value that it replaced.",
    ReviewRejected => "Do not propose it again unchanged; answer the reviewer's reason first.",
    ReviewExpired => "If the change is still wanted, propose it under a new key and tell an approver.",
    StaleBaseline => "Read the target again (`onceward targets`), then propose under a new key if the change is still wanted.",
    BudgetExhausted => "Wait for the budget to free up or ask an admin for more, then propose under a new key.",
    ResourceBusy => "Follow the operation that holds the target. Propose under a new key only once it has settled, and only if it has not already made this change.",
    TargetNotFound => "Check that the target exists as it is enrolled.",
    TargetUnsupported => "Ask the target's owner to correct what the message names.",
    TargetUnavailable => "Nothing was sent. Ask an admin to check the connection, then propose under a new key.",
    TargetManaged => "Change it where it is managed from, with `git.file.set_value.v1`.",
    ToolChanged => "Ask an admin to review the tool's new definition with `onceward tools`.",
    ToolNotPinned => "Ask an admin to run `onceward tools accept` once its server is up, and to reload Onceward.",
    TargetUnreachable => "Ask an admin to check the connection, then propose under a new key.",

    // An attempt that did not apply, and never can.
    NotSent => "Nothing reached the target. Propose under a new key once it is reachable.",
    TargetRefused => "Nothing changed. Remove the cause that the target gave, then propose under a new key.",
    TargetConflict => "Another write came first. Read the target again, then propose under a new key.",
    Fenced => "Nothing changed. Propose under a new key if the change is still wanted.",
    NoEffect => "The target undid the change as it arrived. Ask its owner about admission rules.",

    // An attempt that may have applied.
    ReplyLost => "Do not retry. Follow the operation, and tell its owner if it stays UNKNOWN.",
    ReplyTimeout => "Do not retry. Follow the operation, and tell its owner if it stays UNKNOWN.",
    ReplyTooLarge => "Do not retry. Tell the operation's owner: the target's reply passed the size limit.",
    ReplyMalformed => "Do not retry. Tell the operation's owner: the target's reply could not be read.",
    ToolFailed => "Do not retry: the tool may have done part of its work. Tell the operation's owner.",
    ReplyInconclusive => "Do not retry. Follow the operation, and tell its owner if it stays UNKNOWN.",
    Interrupted => "Do not retry. Follow the operation, and tell its owner if it stays UNKNOWN.",
    Restored => "Do not retry. Tell the operation's owner, who must check the target by hand.",
    EvidenceMissing => "Do not retry. Tell the operation's owner which evidence is missing.",
}

impl Code {
    /// Whether a request was turned away for load, having done nothing, and may be sent again.
    pub fn is_overload(self) -> bool {
        matches!(self, Self::RateLimited | Self::TooManyRequests | Self::BacklogFull)
    }

    pub fn because(self, message: impl Into<String>) -> Reason {
        let mut message = message.into();
        if message.len() > Reason::MAX_BYTES {
            message.truncate(message.floor_char_boundary(Reason::MAX_BYTES));
            message.push('…');
        }
        Reason { code: self, message, operation_id: None }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub(crate) fn invalid(field: &str, why: impl fmt::Display) -> Reason {
    Code::InvalidRequest.because(format!("{field}: {why}"))
}
