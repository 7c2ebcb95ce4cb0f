//! A limit of which every tenant has a part that no other can take.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Tenant;

/// Half of the places are set aside in equal parts, and the rest go to whoever asks first.
#[derive(Clone)]
pub struct Shares(Arc<Mutex<Ledger>>);

struct Ledger {
    set_aside: usize,
    /// The free places that are set aside for nobody.
    common: usize,
    held: HashMap<Tenant, usize>,
}

/// Places that a tenant holds until this drops.
pub struct Share {
    shares: Shares,
    tenant: Tenant,
    places: usize,
}

impl Shares {
    /// Divides `places` among this many `tenants`.
    pub fn new(places: usize, tenants: usize) -> Shares {
        let set_aside = if (2..=places).contains(&tenants) { (places / 2 / tenants).max(1) } else { 0 };
        Shares(Arc::new(Mutex::new(Ledger { set_aside, common: places - set_aside * tenants, held: HashMap::new() })))
    }

    /// The places that are held.
    pub fn taken(&self) -> usize {
        self.0.lock().held.values().sum()
    }

    /// `None` if that many are not free for `tenant`.
    pub fn take(&self, tenant: &Tenant, places: usize) -> Option<Share> {
        let mut share = Share { shares: self.clone(), tenant: tenant.clone(), places: 0 };
        share.grow(places).map(|()| share)
    }
}

impl Share {
    /// `None` if that many more are not free.
    pub fn grow(&mut self, places: usize) -> Option<()> {
        let Ledger { set_aside, common, held } = &mut *self.shares.0.lock();
        let held = held.entry(self.tenant.clone()).or_default();
        *common = common.checked_sub(places.saturating_sub(set_aside.saturating_sub(*held)))?;
        (*held, self.places) = (*held + places, self.places + places);
        Some(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let Ledger { set_aside, common, held } = &mut *self.shares.0.lock();
        let held = held.get_mut(&self.tenant).expect("it was entered when the share was taken");
        *common += self.places.min(held.saturating_sub(*set_aside));
        *held -= self.places;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_others_do_the_limit_holds_and_a_tenant_has_its_part() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let (places, count) = (random.usize(1..60), random.usize(1..6));
            let tenants = Vec::from_iter((0..count).map(|number| Tenant::new(&number.to_string())));
            let (shares, mut taken) = (Shares::new(places, count), Vec::<Share>::new());
            for _ in 0..200 {
                let (tenant, wanted) = (&tenants[random.usize(..count)], random.usize(..5));
                let own: usize = taken.iter().filter(|it| it.tenant == *tenant).map(|it| it.places).sum();
                let share = shares.take(tenant, wanted);
                assert!(share.is_some() || own + wanted > places / 2 / count);
                taken.extend(share);
                assert!(taken.iter().map(|it| it.places).sum::<usize>() <= places);
                taken.retain(|_| random.u8(..20) > 0);
            }
            taken.clear();
            taken.extend(tenants.iter().flat_map(|tenant| std::iter::from_fn(|| shares.take(tenant, 1))));
            assert_eq!(taken.len(), places);
        }
    }
}
