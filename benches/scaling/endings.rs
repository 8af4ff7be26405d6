//! The share of a verification that goes on the total claim.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use mergeproof::scenario::Scenario;
use mergeproof::verify::{Options, Progress, verify};

use crate::Result;

/// The time between each step about finishing and the next step, and that of loading and verifying.
pub fn time_and_whole(path: &Path) -> Result<[Duration; 2]> {
    let (sender, steps) = mpsc::channel();
    let mut options = Options::default();
    options.progress = Some(Progress::new(move |step| {
        _ = sender.send((Instant::now(), step.contains("finish")));
    }));
    let start = Instant::now();
    let scenario = Scenario::load(&[path])?;
    verify(&scenario, &options)?;
    let end = Instant::now();
    let steps: Vec<_> = steps.try_iter().chain([(end, false)]).collect();
    let on_endings = steps.windows(2).filter(|pair| pair[0].1).map(|pair| pair[1].0 - pair[0].0);
    Ok([on_endings.sum(), end - start])
}
