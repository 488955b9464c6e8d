//! `onceward config check`.

use std::path::PathBuf;

use serde_json::json;

use super::{Config, FILE_NAME};
use crate::ServerError;

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = FILE_NAME)]
    config: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(crate) async fn run(self) -> Result<(), ServerError> {
        let loaded = Config::load(&self.config).await;
        let loaded = loaded.map(|config| (config.rules.digest, config.warnings));
        match (&loaded, self.json) {
            (Ok((digest, warnings)), true) if warnings.is_empty() => {
                println!("{}", json!({ "valid": true, "digest": digest }));
            }
            (Ok((digest, warnings)), true) => {
                println!("{}", json!({ "valid": true, "digest": digest, "unchecked": warnings }));
            }
            (Ok((digest, warnings)), false) => {
                println!("{} is valid: {digest}", self.config.display());
                warnings.iter().for_each(|warning| println!("note: {}", warning.escape_debug()));
            }
            (Err(error), true) => println!("{}", json!({ "valid": false, "error": error })),
            (Err(_), false) => {}
        }
        loaded.map(drop).map_err(ServerError::Config)
    }
}
