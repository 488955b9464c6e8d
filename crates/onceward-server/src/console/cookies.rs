//! The console's two cookies. Each holds a tenant's name and a secret, and no script can read it.

use axum::http::{
    HeaderMap, HeaderName,
    header::{COOKIE, SET_COOKIE},
};
use cookie::{Cookie, SameSite, time::Duration};
use onceward_core::{Span, sign_in::SignIn};

use crate::routes::App;

pub(super) struct Jar {
    name: &'static str,
    lifetime: Span,
}

pub(super) const SESSION: Jar = Jar { name: "onceward", lifetime: SignIn::LIFETIME };
/// Ties the identity provider's answer to the browser that asked.
pub(super) const FLOW: Jar = Jar { name: "onceward-flow", lifetime: Span::minutes(10) };

type SetCookie = (HeaderName, String);

impl Jar {
    pub(super) fn read(&self, app: &App, headers: &HeaderMap) -> Option<(String, String)> {
        let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let name = self.name(app);
        let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == name)?;
        cookie.value().rsplit_once('.').map(|(tenant, secret)| (tenant.into(), secret.into()))
    }

    pub(super) fn set(&self, app: &App, tenant: &str, secret: &str) -> SetCookie {
        let lifetime = self.lifetime.duration().try_into().unwrap_or_default();
        self.cookie(app, format!("{tenant}.{secret}"), lifetime)
    }

    pub(super) fn clear(&self, app: &App) -> SetCookie {
        self.cookie(app, String::new(), Duration::ZERO)
    }

    fn cookie(&self, app: &App, value: String, lifetime: Duration) -> SetCookie {
        let cookie = Cookie::build((self.name(app), value)).path("/").max_age(lifetime);
        let cookie = cookie.http_only(true).same_site(SameSite::Strict).secure(is_secure(app));
        (SET_COOKIE, cookie.to_string())
    }

    /// With the prefix, no other host of the domain can set it.
    fn name(&self, app: &App) -> String {
        format!("{}{}", if is_secure(app) { "__Host-" } else { "" }, self.name)
    }
}

fn is_secure(app: &App) -> bool {
    app.agents.public_url.as_ref().map_or(app.has_tls, |url| url.starts_with("https:"))
}
