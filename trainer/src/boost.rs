//! Gradient boosting of oblivious trees, on the logistic loss.

use fastrand::Rng;
use gleaner_distill::training::{ALL_FEATURES, Column, DEPTH, Forest, LANES, LEAF_SCALE, LEVELS};

/// How many blocks a tree is grown on, and what share of the features.
const SAMPLE_BLOCKS: f32 = 25_000.0;
const SAMPLE_FEATURES: f32 = 0.25;

/// Added to the curvature of each leaf, which is in pages, so that one page cannot make a leaf.
const DAMPING: f32 = 1.5;

/// Labels have mistakes, so a block that seems sure to be otherwise loses this much of its weight.
const DISTRUST: f32 = 0.6;

/// A batch of blocks with what is known of them. A lane that is unused, or not to be learned from, has no weight.
pub struct Batch<'a> {
    pub columns: &'a [Column; ALL_FEATURES],
    pub contents: [f32; LANES],
    pub weights: [f32; LANES],
    /// The log-odds so far.
    pub odds: [f32; LANES],
}

pub struct Recipe {
    pub trees: usize,
    /// How much of each tree's correction is taken.
    pub rate: f32,
    /// Only the features before this are used.
    pub features: usize,
}

/// The first two derivatives of the loss.
#[derive(Clone, Copy, Default)]
struct Slope {
    first: f32,
    second: f32,
}

/// The blocks that one tree is grown on.
struct Sample {
    slopes: Vec<Slope>,
    /// The features that the tree may ask about, each with its value in every block.
    features: Vec<(usize, Vec<u8>)>,
}

/// Returns the trees as a model holds them.
pub fn boost(batches: &mut [Batch], recipe: &Recipe, rng: &mut Rng) -> Vec<u8> {
    let mut forest = Vec::new();
    for _ in 0..recipe.trees {
        let tree = Sample::draw(batches, recipe.features, rng).grow(recipe.rate);
        batches.iter_mut().for_each(|batch| Forest(tree.as_chunks().0).add(batch.columns, &mut batch.odds));
        forest.extend(tree);
    }
    forest
}

impl Batch<'_> {
    fn slopes(&self) -> [Slope; LANES] {
        std::array::from_fn(|lane| {
            // `(1 - x/n)^n` stands in for `exp(-x)`, which differs between platforms and does not vectorise.
            let power = (0..8).fold(1.0 - self.odds[lane].clamp(-12.0, 12.0) / 256.0, |power, _| power * power);
            let (chance, weight) = (1.0 / (1.0 + power), self.weights[lane]);
            let weight = weight * (1.0 - DISTRUST * (chance - self.contents[lane]).abs());
            Slope { first: weight * (chance - self.contents[lane]), second: weight * chance * (1.0 - chance) }
        })
    }
}

impl Sample {
    /// Draws blocks by how much there is to learn from them, and weights each by how unlikely its draw was.
    fn draw(batches: &[Batch], features: usize, rng: &mut Rng) -> Sample {
        let lesson = |slope: &Slope| slope.first.abs() + 0.5 * slope.second;
        let all: Vec<[Slope; LANES]> = batches.iter().map(Batch::slopes).collect();
        let scale = SAMPLE_BLOCKS / all.iter().map(|slopes| slopes.iter().map(lesson).sum::<f32>()).sum::<f32>();
        let features =
            (0..features).filter(|_| rng.f32() < SAMPLE_FEATURES).map(|feature| (feature, Vec::new())).collect();
        let mut sample = Sample { slopes: Vec::new(), features };
        let (mut due, mut lanes) = (rng.f32(), Vec::new());
        for (batch, slopes) in batches.iter().zip(&all) {
            for (lane, slope) in slopes.iter().enumerate() {
                let chance = (lesson(slope) * scale).min(1.0);
                due += chance;
                if due >= 1.0 {
                    due -= 1.0;
                    lanes.push(lane);
                    sample.slopes.push(Slope { first: slope.first / chance, second: slope.second / chance });
                }
            }
            for (feature, values) in sample.features.iter_mut().filter(|_| !lanes.is_empty()) {
                values.extend(lanes.iter().map(|&lane| batch.columns[*feature][lane]));
            }
            lanes.clear();
        }
        sample
    }

    fn grow(&self, rate: f32) -> Vec<u8> {
        let (mut tree, mut places) = (Vec::new(), vec![0u8; self.slopes.len()]);
        for depth in 0..DEPTH {
            let splits = self.features.iter().map(|it| (self.best_split(&it.1, &places, depth), it));
            let Some(((_, threshold), (feature, values))) = splits.max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0)) else {
                return Vec::new();
            };
            tree.extend([*feature as u8, threshold]);
            for (place, &value) in places.iter_mut().zip(values) {
                *place = 2 * *place + u8::from(value > threshold);
            }
        }
        let mut leaves = [Slope::default(); 1 << DEPTH];
        places.iter().zip(&self.slopes).for_each(|(&place, &slope)| leaves[usize::from(place)].add(slope));
        let value = |leaf: &Slope| (-rate * leaf.first / (leaf.second + DAMPING) * LEAF_SCALE).round() as i16;
        tree.extend(leaves.iter().flat_map(|leaf| value(leaf).to_le_bytes()));
        tree
    }

    /// The gain and the threshold of the best question about one feature, asked in every leaf so far.
    fn best_split(&self, values: &[u8], places: &[u8], depth: usize) -> (f32, u8) {
        let mut sums = [[Slope::default(); LEVELS]; 1 << (DEPTH - 1)];
        for ((&value, &place), &slope) in values.iter().zip(places).zip(&self.slopes) {
            sums[usize::from(place) % sums.len()][usize::from(value) % LEVELS].add(slope);
        }
        let mut gains = [0.0; LEVELS];
        for levels in &sums[..1 << depth] {
            let (mut below, mut all) = (Slope::default(), Slope::default());
            levels.iter().for_each(|&slope| all.add(slope));
            for (gain, &slope) in gains.iter_mut().zip(levels) {
                below.add(slope);
                let above = Slope { first: all.first - below.first, second: all.second - below.second };
                *gain +=
                    [below, above].map(|side| side.first * side.first / (side.second + DAMPING)).iter().sum::<f32>();
            }
        }
        gains.into_iter().zip(0..).fold((0.0, 0), |best, split| if split.0 > best.0 { split } else { best })
    }
}

impl Slope {
    fn add(&mut self, other: Slope) {
        self.first += other.first;
        self.second += other.second;
    }
}
