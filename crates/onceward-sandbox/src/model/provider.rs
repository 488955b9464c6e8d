//! Where each provider is, and how it is spoken to.

use http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

pub(super) struct Provider {
    pub(super) name: &'static str,
    base_url: &'static str,
    /// Read if `<NAME>_API_KEY` is not set.
    other_key: Option<&'static str>,
    dialect: Dialect,
}

#[derive(Clone, Copy)]
pub(super) enum Dialect {
    OpenAi(Quirks),
    Anthropic,
}

/// How an OpenAI-compatible provider departs from the others.
#[derive(Clone, Copy)]
pub(super) struct Quirks {
    pub(super) token_limit: &'static str,
    /// Otherwise it can be held only to JSON of some kind.
    pub(super) takes_schema: bool,
}

const USUAL: Quirks = Quirks { token_limit: "max_tokens", takes_schema: true };
const JSON_ONLY: Quirks = Quirks { takes_schema: false, ..USUAL };
/// Its reasoning models refuse `max_tokens`.
const OPENAI: Quirks = Quirks { token_limit: "max_completion_tokens", ..USUAL };

const fn compatible(name: &'static str, base_url: &'static str, quirks: Quirks) -> Provider {
    Provider { name, base_url, other_key: None, dialect: Dialect::OpenAi(quirks) }
}

pub(super) const PROVIDERS: [Provider; 16] = [
    compatible("ollama", "http://127.0.0.1:11434/v1", USUAL),
    compatible("lmstudio", "http://127.0.0.1:1234/v1", USUAL),
    compatible("llamacpp", "http://127.0.0.1:8080/v1", USUAL),
    compatible("localai", "http://127.0.0.1:8080/v1", USUAL),
    compatible("vllm", "http://127.0.0.1:8000/v1", USUAL),
    compatible("openai", "https://api.openai.com/v1", OPENAI),
    compatible("mistral", "https://api.mistral.ai/v1", USUAL),
    compatible("deepseek", "https://api.deepseek.com", JSON_ONLY),
    compatible("xai", "https://api.x.ai/v1", USUAL),
    compatible("groq", "https://api.groq.com/openai/v1", JSON_ONLY),
    compatible("openrouter", "https://openrouter.ai/api/v1", USUAL),
    compatible("nvidia", "https://integrate.api.nvidia.com/v1", USUAL),
    compatible("moonshot", "https://api.moonshot.ai/v1", JSON_ONLY),
    Provider {
        other_key: Some("GOOGLE_API_KEY"),
        ..compatible("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", USUAL)
    },
    Provider {
        other_key: Some("HF_TOKEN"),
        ..compatible("huggingface", "https://router.huggingface.co/v1", USUAL)
    },
    Provider {
        name: "anthropic",
        base_url: "https://api.anthropic.com",
        other_key: None,
        dialect: Dialect::Anthropic,
    },
];

pub(super) struct Endpoint {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) dialect: Dialect,
    key: Option<SecretString>,
}

impl Provider {
    /// The error names the variable to set, and never quotes one.
    pub(super) fn endpoint(
        &self,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Endpoint, String> {
        let set = |name: &str| Some(variable(name)?.trim().to_owned()).filter(|it| !it.is_empty());
        let prefix = self.name.to_ascii_uppercase();
        let (key_name, url_name) = (format!("{prefix}_API_KEY"), format!("{prefix}_BASE_URL"));
        let key = set(&key_name).or_else(|| set(self.other_key?));
        let base_url = set(&url_name);
        if key.is_none() && base_url.is_none() && !self.is_local() {
            return Err(format!("set {key_name}, or {url_name} for a server that needs no key"));
        }
        let url = self.url(base_url.as_deref().unwrap_or(self.base_url));
        Ok(Endpoint {
            url: url.ok_or_else(|| format!("{url_name} is not an HTTP or HTTPS URL"))?,
            headers: (self.headers(key.as_deref()))
                .ok_or_else(|| format!("{key_name} holds a character that no key has"))?,
            dialect: self.dialect,
            key: key.map(Into::into),
        })
    }

    fn is_local(&self) -> bool {
        self.base_url.starts_with("http://")
    }

    fn url(&self, base: &str) -> Option<Url> {
        let mut url =
            Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let base = url.path().trim_end_matches('/');
        let path = match self.dialect {
            Dialect::Anthropic => {
                format!("{}/v1/messages", base.strip_suffix("/v1").unwrap_or(base))
            }
            // People give a local server's address without its path.
            Dialect::OpenAi(_) if base.is_empty() && self.is_local() => {
                "/v1/chat/completions".into()
            }
            Dialect::OpenAi(_) => format!("{base}/chat/completions"),
        };
        url.set_path(&path);
        Some(url)
    }

    fn headers(&self, key: Option<&str>) -> Option<HeaderMap> {
        let mut headers = HeaderMap::new();
        let (name, scheme) = match self.dialect {
            Dialect::OpenAi(_) => (AUTHORIZATION, "Bearer "),
            Dialect::Anthropic => {
                headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
                (HeaderName::from_static("x-api-key"), "")
            }
        };
        if let Some(key) = key {
            let mut value: HeaderValue = format!("{scheme}{key}").parse().ok()?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Some(headers)
    }
}

impl Endpoint {
    /// Providers quote a key that they reject.
    pub(super) fn mask(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text.replace(key.expose_secret(), "***"),
            None => text.to_owned(),
        }
    }
}
