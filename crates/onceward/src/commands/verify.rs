//! `onceward verify`: checking evidence or a receipt with nothing but a key set.

use std::path::{Path, PathBuf};

use clap::Args;
use onceward_core::operation::Operation;
use onceward_evidence::{Approvers, Bundle, Flaw, IssuedMandate, KeySet, Receipt, Verified};
use serde_json::json;

use super::{
    describe, input,
    output::{Console, Exit, Failure, Outcome, Report, Text, Tone},
};

#[derive(Args)]
pub(crate) struct Verify {
    /// The bundle that `onceward evidence` exported, a receipt, a run's trace, or - for standard input
    file: PathBuf,
    /// The public keys that you trust, as `onceward keys` printed them; a trace needs none
    #[arg(long, value_name = "JWKS")]
    keys: Option<PathBuf>,
    /// Require each approval to be signed by its approver's key in this `allowed_signers` file
    #[arg(long, value_name = "FILE", requires = "keys")]
    approvers: Option<PathBuf>,
    #[command(flatten)]
    pub(super) console: Console,
}

pub(super) fn verify(Verify { file, keys, approvers, .. }: &Verify) -> Outcome {
    let Some(keys) = keys else { return crate::workflow::verify_trace(file) };
    let keys: KeySet = input::Document::read(keys)?.parse()?;
    let envelope = input::read_bytes(file, &file.to_string_lossy())?;
    let approvers = approvers.as_deref().map(read_approvers).transpose()?;
    let token = str::from_utf8(&envelope).unwrap_or_default().trim_start_matches('\u{feff}').trim();
    if let Some(receipt) = Receipt::verify(token, &keys) {
        return verified_receipt(&receipt.map_err(|flaw| invalid(&flaw))?, approvers.as_ref());
    }
    let Verified { bundle, key_id, checkpoint, mandates, .. } =
        onceward_evidence::verify(&envelope, &keys).map_err(|flaw| invalid(&flaw))?;
    let Bundle { exported_at, operation, not_established, .. } = &bundle;
    let mut established = established(&bundle);
    established.extend(mandates.iter().map(|IssuedMandate { id, issuer, agent, .. }| {
        format!("that its grants come out of mandate {id}, which {issuer} issued to {agent}")
    }));
    if let Some(approvers) = approvers {
        let Operation { tenant, id, approvals, .. } = operation;
        approvers.check(tenant, *id, approvals).map_err(|flaw| invalid(&flaw))?;
        established.push("that each approver signed it, with a key that you hold for them".into());
    }

    let mut text =
        Text::saying(Tone::Good, format!("Verified: evidence of operation {}", operation.id));
    text.field("signing key", &key_id);
    text.field("exported", exported_at);
    text.field("log", format!("{}, at {} entries", checkpoint.origin, checkpoint.size));
    text.heading("The record");
    let issued = |it: &IssuedMandate| {
        format!("issued by {} to {}, at {}", it.issuer, it.agent, it.issued_at)
    };
    text.fields("mandate", mandates.iter().map(issued));
    describe::review::authority(&mut text, operation);
    describe::operation::change(&mut text, operation);
    text.field("approvals", describe::review::approvals(operation));
    describe::operation::standing(&mut text, operation);
    for (title, claims) in
        [("It establishes", &established), ("It does not establish", not_established)]
    {
        text.heading(title);
        claims.iter().for_each(|claim| text.bullet(claim));
    }
    let verdict = json!({
        "verified": true, "keyId": key_id, "exportedAt": exported_at, "established": established,
        "notEstablished": not_established, "operation": operation,
        "checkpoint": bundle.log.checkpoint, "mandates": mandates,
    });
    Ok(Report::new(&verdict, text, Exit::Done))
}

/// Reports on a receipt whose own signature holds.
fn verified_receipt(receipt: &Receipt, approvers: Option<&Approvers>) -> Outcome {
    let Receipt { tenant, operation_id, state, execution, .. } = receipt;
    let approvals = execution.as_ref().map_or(&[][..], |execution| &execution.approvals);
    if let Some(approvers) = approvers {
        approvers.check(tenant, *operation_id, approvals).map_err(|flaw| invalid(&flaw))?;
    }
    let kind = if execution.is_some() { "execution" } else { "effect" };
    let mut text =
        Text::saying(Tone::Good, format!("Verified: {kind} receipt of operation {operation_id}"));
    text.field("operation", &receipt.operation);
    text.field("target", describe::target(&receipt.target));
    text.fields("input", describe::facts(&receipt.input));
    text.field("lifecycle", format!("{} (commit {})", state.lifecycle, state.commit));
    text.fields("why", &receipt.reason);
    text.field("settled", receipt.settled_at);
    text.fields("actor", execution.as_ref().map(|execution| &execution.actor));
    let label = if approvers.is_some() { "signed by" } else { "approved by" };
    text.fields(label, approvals.iter().map(|approval| &approval.approver));
    let verdict =
        json!({ "verified": true, "approversChecked": approvers.is_some(), "receipt": receipt });
    Ok(Report::new(&verdict, text, Exit::Done))
}

fn read_approvers(path: &Path) -> Result<Approvers, Failure> {
    let name = path.to_string_lossy();
    input::read_text(path, &name)?.parse().map_err(|why| {
        Failure::usage(
            format!("{name}: {why}"),
            "Give each approver's name, then their public key.",
        )
    })
}

/// What [`onceward_evidence::verify`] has checked, as far as it bears on this bundle.
fn established(Bundle { operation, events, .. }: &Bundle) -> Vec<String> {
    let Operation { approvals, attempts, state, .. } = operation;
    let mut claims = vec![
        "that the holder of the key signed this record, and nothing has changed it since".into(),
        format!(
            "that its {} events form an unbroken chain, which ends in this state",
            events.len()
        ),
        "that the tenant's log holds each of them, and those of its grants".into(),
    ];
    if !approvals.is_empty() {
        claims
            .push("that each approval binds this exact command, and none is the proposer's".into());
    }
    claims.push(match attempts.len() {
        0 => "that no request was claimed for sending".into(),
        1 => format!("that one request was claimed, and its evidence supports `{}`", state.commit),
        count => format!(
            "that {count} requests were claimed, and their evidence supports `{}`",
            state.commit
        ),
    });
    claims
}

fn invalid(flaw: &Flaw) -> Failure {
    let next = match flaw {
        Flaw::UnknownKey(_) => {
            "Use the keys of the server that exported it. If these are those, do not rely on it."
        }
        Flaw::Unapproved(_) => {
            "Check the approvers' keys. If they are right, do not take it as approved."
        }
        _ => "Do not rely on this file. Export it again with `onceward evidence`.",
    };
    Failure::failed("EVIDENCE_INVALID", flaw.to_string(), next)
}
