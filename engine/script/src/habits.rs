//! A site's next page mostly needs what its last one did, so an idle worker makes that ahead of time. No page code runs.

use gleaner_wire::ScriptHash;

use crate::realm::Realm;

/// What a page has used.
#[derive(Default)]
pub struct Habits {
    /// With those that were made ahead for it, so they add up over the pages of a site.
    globals: Vec<&'static str>,
    scripts: Vec<ScriptHash>,
}

impl Habits {
    pub fn of(realm: &Realm) -> Habits {
        Habits { globals: realm.globals_that_need_no_page(), scripts: realm.scripts_worth_reading_ahead() }
    }

    /// Stops as soon as a page arrives. What fails here is tried again if the page asks for it.
    pub fn prepare(&self, realm: &Realm) {
        for name in self.globals.iter().take_while(|_| !realm.link.has_load()) {
            let _ = realm.global(name);
        }
        for &hash in self.scripts.iter().take_while(|_| !realm.link.has_load()) {
            realm.read_ahead(hash);
        }
    }
}
