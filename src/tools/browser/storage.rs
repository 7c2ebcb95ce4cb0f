//! `localStorage`, `sessionStorage`, and files that hold a sign-in.

use gleaner_actors::{Code, Error, Function};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::pixels::dated;
use super::{Driver, Step};
use crate::reply::Reply;

impl Driver<'_> {
    /// Carries out an order of `storage.js`, and gives the items that are then stored.
    async fn use_storage(&mut self, order: Value) -> Result<Vec<(String, String)>, Error> {
        self.look().await?;
        let json = self.evaluate(Function::storage(order), None).await.map_err(|error| match error.code() {
            Code::BadInput => error.with_fix("the storage is full, or the page has none"),
            _ => error,
        })?;
        let items = json.and_then(|json| serde_json::from_str(&json).ok());
        items.ok_or_else(|| {
            Error::new(
                Code::StaleRef,
                "the page did not answer for its storage",
                "take browser_snapshot, and try again",
            )
        })
    }

    async fn list_storage(&mut self, area: &str, key: Option<String>, none: &str) -> Result<Reply, Error> {
        let items = self.use_storage(json!({ "area": area })).await?.into_iter();
        let wanted = items.filter(|(own, _)| key.as_ref().is_none_or(|key| key == own));
        let lines = wanted.map(|(key, value)| format!("{key}={value}").replace('\n', "\n  ")).collect();
        self.list(lines, none, None, "Get one key, or a part of it with browser_evaluate.").await
    }
}

/// The five tools of one storage.
macro_rules! tools_of {
    ($module:ident, $area:literal) => {
        pub mod $module {
            use super::*;

            #[derive(Deserialize, JsonSchema)]
            #[doc = concat!("Lists the page's ", $area, ".")]
            pub struct List {}

            impl Step for List {
                async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
                    driver.list_storage($area, None, "No items.").await
                }
            }

            #[derive(Deserialize, JsonSchema)]
            #[doc = concat!("Gives an item of ", $area, ".")]
            pub struct Get {
                key: String,
            }

            impl Step for Get {
                async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
                    driver.list_storage($area, Some(self.key), "The key was not found.").await
                }
            }

            #[derive(Deserialize, JsonSchema)]
            #[doc = concat!("Sets an item of ", $area, ".")]
            pub struct Set {
                key: String,
                value: String,
            }

            impl Step for Set {
                async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
                    driver.use_storage(json!({ "area": $area, "changes": [[self.key, self.value]] })).await?;
                    Ok(Reply::of_note("The item is set."))
                }
            }

            #[derive(Deserialize, JsonSchema)]
            #[doc = concat!("Deletes an item of ", $area, ".")]
            pub struct Delete {
                key: String,
            }

            impl Step for Delete {
                async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
                    driver.use_storage(json!({ "area": $area, "changes": [[self.key, null]] })).await?;
                    Ok(Reply::of_note("The item is gone."))
                }
            }

            #[derive(Deserialize, JsonSchema)]
            #[doc = concat!("Empties the page's ", $area, ".")]
            pub struct Clear {}

            impl Step for Clear {
                async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
                    driver.use_storage(json!({ "area": $area, "clears": true })).await?;
                    Ok(Reply::of_note("The storage is empty."))
                }
            }
        }
    };
}

tools_of!(local, "localStorage");
tools_of!(session, "sessionStorage");

/// Saves cookies and localStorage to a file, as Playwright does.
#[derive(Deserialize, JsonSchema)]
pub struct StorageState {
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

impl Step for StorageState {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let file = Box::pin(driver.session.storage_state(&driver.loading)).await?;
        driver.save(self.filename.unwrap_or_else(|| dated("storage-state", "json")), file).await
    }
}

/// Replaces cookies and localStorage with those of such a file.
#[derive(Deserialize, JsonSchema)]
pub struct SetStorageState {
    #[schemars(length(min = 1))]
    filename: String,
}

impl Step for SetStorageState {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (folders, tenant) = (driver.server.folders.clone(), driver.call.tenant.clone());
        let file = driver.compute(move || folders.read_saved(&tenant, &self.filename)).await??;
        Box::pin(driver.session.set_storage_state(file, &driver.loading)).await?;
        Ok(Reply::of_note(
            "The cookies and localStorage are restored. Pages that are open see them once they are reloaded.",
        ))
    }
}
