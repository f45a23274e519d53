//! Seeded chance, so that every run measures the same data.

pub struct Dice(u64);

/// A log-normal spread of sizes: most are near the median, and a few are many times that.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub sigma: f64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// SplitMix64.
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From zero up to, but not including, one.
    pub fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.fraction() < share
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    pub fn size(&mut self, spread: Spread) -> usize {
        // The sum of three even draws is near enough to a bell curve, and has no endless tail.
        let normal = (self.fraction() + self.fraction() + self.fraction() - 1.5) * 2.0;
        (spread.median * (spread.sigma * normal).exp()).ceil() as usize
    }

    pub fn uuid(&mut self) -> String {
        let hex = format!("{:016x}{:016x}", self.next(), self.next());
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    /// An id as the model's API gives them, such as `toolu_…`.
    pub fn api_id(&mut self, prefix: &str) -> String {
        format!("{prefix}_{:016x}{:08x}", self.next(), self.next() as u32)
    }
}
