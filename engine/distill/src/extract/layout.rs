//! Which regions and blocks belong together.

use rustc_hash::FxHashMap;

use crate::extract::outline::Outline;

pub struct Layout {
    /// By region: the nearest one around it that has more text. Wrappers differ from site to site, and say nothing.
    pub outer: Vec<usize>,
    /// By region: a number that it shares with its peers, which have its template and stand in the same templates.
    pub peers: Vec<usize>,
    pub peer_groups: usize,
    /// By region: the nearest one, itself included, that has siblings of its template and is not a lone block.
    pub record: Vec<usize>,
    /// By region: how many such siblings it has.
    pub twins: Vec<f32>,
}

impl Layout {
    pub fn of(outline: &Outline) -> Layout {
        let (regions, count) = (&outline.regions, outline.regions.len());
        let (mut outer, mut peers, mut record) = (vec![0; count], vec![0; count], vec![0; count]);
        let mut twins = vec![0.0; count];
        let mut groups: FxHashMap<(usize, u64), usize> = FxHashMap::default();
        // By group: the parent of its last member, and the first member under that parent.
        let mut runs = vec![(0, 0)];
        let mut eldest = vec![0; count];
        for (index, region) in regions.iter().enumerate().skip(1).filter(|(_, region)| region.total.length > 0.0) {
            let parent = region.parent;
            outer[index] = if regions[parent].total.length > region.total.length { parent } else { outer[parent] };
            let group = *groups.entry((peers[parent], region.template)).or_insert_with(|| {
                runs.push((parent, index));
                runs.len() - 1
            });
            if runs[group].0 != parent {
                runs[group] = (parent, index);
            }
            (peers[index], eldest[index]) = (group, runs[group].1);
            twins[eldest[index]] += f32::from(eldest[index] != index);
        }
        for (index, region) in regions.iter().enumerate().skip(1) {
            twins[index] = twins[eldest[index]];
            let is_record = twins[index] >= 2.0 && region.total.blocks > 1.0;
            record[index] = if is_record { index } else { record[region.parent] };
        }
        Layout { outer, peers, peer_groups: runs.len(), record, twins }
    }

    /// The four nearest ever larger regions around one.
    pub fn around(&self, index: usize) -> [usize; 4] {
        let mut index = index;
        [(); 4].map(|()| {
            index = self.outer[index];
            index
        })
    }
}
