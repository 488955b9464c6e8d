//! Signing in and out.
//!
//! A session takes two secrets: a cookie, which scripts cannot read, and a proof, which the page
//! keeps and sends as a header. Another site can make the browser send the first and never the
//! second, and nor can a server on another port of this host, which is sent the cookie too.

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, HeaderName},
    response::{AppendHeaders, IntoResponse},
    routing::{get, post},
};
use onceward_core::{Code, Digest, Reason, rules::Principal, sign_in::SignIn};
use serde::Deserialize;
use serde_json::{Value, json};

use super::cookies::{FLOW, SESSION};
use crate::{
    extract::Strict,
    identity::{Admitted, new_secret},
    problem::Reply,
    routes::App,
};

pub(crate) const PROOF: HeaderName = HeaderName::from_static("x-onceward-proof");

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/console/providers", get(list_providers))
        .route("/console/oidc", post(begin_with_provider))
        .route("/console/session", post(sign_in).delete(sign_out))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    tenant: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Means {
    Token(String),
    /// From the link that `onceward dev` prints.
    Invitation(String),
    /// What the identity provider sent the browser back with.
    Oidc {
        code: String,
        state: String,
        iss: Option<String>,
    },
}

async fn list_providers(State(app): State<App>) -> Json<Value> {
    Json(json!({ "tenants": Vec::from_iter(app.credentials.tenants_with_provider()) }))
}

async fn begin_with_provider(
    State(app): State<App>,
    headers: HeaderMap,
    Strict(Choice { tenant }): Strict<Choice>,
) -> Reply<impl IntoResponse> {
    proof(&headers)?;
    let secret = new_secret()?;
    let url = app.credentials.provider(&tenant)?.authorization_url(&secret).await?;
    Ok(([FLOW.set(&app, &tenant, &secret)], Json(json!({ "url": url.as_str() }))))
}

async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Strict(means): Strict<Means>,
) -> Reply<impl IntoResponse> {
    // Any value will do: another site cannot send the header, and so cannot sign a visitor in as itself.
    proof(&headers)?;
    let Admitted { person, basis } = match means {
        Means::Token(token) => app.credentials.admit_token(token.trim())?,
        Means::Invitation(code) => app.credentials.admit_invited(&code)?,
        Means::Oidc { code, state, iss } => {
            let late = || {
                Code::Unauthenticated
                    .because("this browser began no sign-in in the last ten minutes")
            };
            let (tenant, secret) = FLOW.read(&app, &headers).ok_or_else(late)?;
            app.credentials.provider(&tenant)?.admit(&secret, &code, &state, iss.as_deref()).await?
        }
    };
    if !app.runtime.is_person(&person) {
        return Err(Code::Forbidden
            .because("the console is for people, and that is an agent's token")
            .into());
    }
    let (secret, proof) = (new_secret()?, new_secret()?);
    let cookies = [SESSION.set(&app, &person.tenant, &secret), FLOW.clear(&app)];
    let (tenant, name) = (person.tenant.clone(), person.name.clone());
    let expires_at =
        app.runtime.sign_in(person, key(&secret, &proof), salted(&secret, basis)).await?;
    tracing::info!(tenant, name, "signed in");
    Ok((AppendHeaders(cookies), Json(json!({ "proof": proof, "expiresAt": expires_at }))))
}

async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Reply<impl IntoResponse> {
    app.runtime.sign_out(session(&app, &headers).await?).await?;
    Ok(([SESSION.clear(&app)], Json(json!({}))))
}

pub(crate) async fn identify(app: &App, headers: &HeaderMap) -> Result<Principal, Reason> {
    session(app, headers).await.map(|SignIn { tenant, name, .. }| Principal::new(tenant, name))
}

async fn session(app: &App, headers: &HeaderMap) -> Result<SignIn, Reason> {
    let ended =
        || Code::Unauthenticated.because("you are not signed in, or your session has ended");
    let proof = proof(headers)?;
    let (tenant, secret) = SESSION.read(app, headers).ok_or_else(ended)?;
    let found = app.runtime.signed_in(&tenant, key(&secret, proof)).await?.ok_or_else(ended)?;
    let person = Principal::new(tenant, &found.name);
    let stands =
        app.credentials.bases_of(&person).any(|basis| salted(&secret, basis) == found.basis);
    (stands && app.runtime.is_person(&person)).then_some(found).ok_or_else(ended)
}

fn proof(headers: &HeaderMap) -> Result<&str, Reason> {
    let proof = headers.get(PROOF).and_then(|value| value.to_str().ok());
    proof.ok_or_else(|| Code::Forbidden.because("this is for the console's own pages"))
}

fn key(secret: &str, proof: &str) -> Digest {
    Digest::of("onceward/sign-in/v1", &[secret, proof])
}

/// So that the store holds nothing against which a token could be guessed.
fn salted(secret: &str, basis: Digest) -> Digest {
    Digest::of("onceward/sign-in-basis/v1", &(secret, basis))
}
