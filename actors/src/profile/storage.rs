//! `localStorage` or `sessionStorage`, for every origin that a visitor has met.

use gleaner_wire::StorageItems;
use url::Origin;

/// Past either, the origin that wrote longest ago loses what it stored.
const MAX_BYTES: usize = 32 << 20;
const MAX_ORIGINS: usize = 256;

/// Each origin with its area and that area's size, the latest writer last.
#[derive(Default)]
pub struct Storage(Vec<(Origin, StorageItems, usize)>);

impl Storage {
    pub fn get(&self, origin: &Origin) -> StorageItems {
        self.areas().find(|(own, _)| *own == origin).map(|(_, area)| area.clone()).unwrap_or_default()
    }

    pub fn set(&mut self, origin: Origin, area: StorageItems) {
        self.0.retain(|(own, ..)| *own != origin);
        let bytes = area.iter().map(|item| size_of_val(item) + item.0.len() + item.1.len()).sum();
        if bytes > 0 {
            self.0.push((origin, area, bytes));
        }
        while self.0.len() > MAX_ORIGINS || (self.0.len() > 1 && self.bytes() > MAX_BYTES) {
            self.0.remove(0);
        }
    }

    pub fn areas(&self) -> impl Iterator<Item = (&Origin, &StorageItems)> {
        self.0.iter().map(|(origin, area, _)| (origin, area))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(.., bytes)| bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_origins_pushes_out_the_oldest() {
        let origin = |number| url::Url::parse(&format!("https://{number}.example.com")).unwrap().origin();
        let (mut storage, mut random) = (Storage::default(), fastrand::Rng::with_seed(2));
        for number in 0..600 {
            let value = "x".repeat(if number < 40 { random.usize(..4 << 20) } else { 1 });
            storage.set(origin(number), vec![("key".into(), value)]);
            assert!(storage.bytes() <= MAX_BYTES && storage.areas().count() <= MAX_ORIGINS);
            assert_eq!(storage.get(&origin(number)).len(), 1);
        }
        assert!(storage.get(&origin(0)).is_empty());
    }
}
