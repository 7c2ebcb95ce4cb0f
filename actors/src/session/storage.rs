//! A session's cookies and local storage. In Chrome the truth is there, and the Profile is a copy of it.

use super::Session;
use crate::profile::SavedProfile;
use crate::{Call, Error, Profile};

impl Session {
    /// Lets `work` see and change the current tab's cookies.
    pub async fn with_cookies<T>(&mut self, call: &Call, work: impl FnOnce(&Profile) -> T) -> Result<T, Error> {
        if !self.is_in_chrome() {
            return Ok(work(self.profile()));
        }
        let (context, profile) = (self.context(call).await?, self.profile());
        call.run(context.pull_cookies(profile)).await??;
        let (before, outcome) = (profile.cookies(None), work(profile));
        call.run(context.push_cookies(&before, profile)).await?.map(|()| outcome)
    }

    /// Its cookies and local storage, as Playwright saves them.
    pub async fn storage_state(&mut self, call: &Call) -> Result<Vec<u8>, Error> {
        let profile = self.whole_profile(call).await?;
        self.browser.cpu().run(call, move || SavedProfile::of(&profile).to_json()).await
    }

    /// Puts what a file of that kind holds in the place of its cookies and local storage.
    pub async fn set_storage_state(&mut self, file: Vec<u8>, call: &Call) -> Result<(), Error> {
        let saved = self.browser.cpu().run(call, move || SavedProfile::parse(&file)).await?;
        let saved = saved.map_err(|why| {
            Error::bad_input(format!("the file cannot be read: {why}"), "save one with browser_storage_state")
        })?;
        self.with_cookies(call, |profile| profile.remove_cookies(|_| true)).await?;
        *self.profile().local_storage() = Default::default();
        saved.restore(self.profile());
        if self.is_in_chrome() {
            self.context(call).await?.push_all(self.profile(), call).await?;
        }
        Ok(())
    }

    /// Writes its cookies and local storage as the tenant's profile `name`.
    pub async fn save(&mut self, name: String, call: &Call) -> Result<(), Error> {
        let (shelf, profile) = (self.browser.shelf(call)?, self.whole_profile(call).await?);
        self.browser.cpu().run(call, move || shelf.save(&name, &SavedProfile::of(&profile))).await?
    }

    async fn whole_profile(&mut self, call: &Call) -> Result<Profile, Error> {
        if self.is_in_chrome() {
            self.context(call).await?.pull_all(self.profile(), call).await?;
        }
        Ok(self.profile().clone())
    }
}
