//! The whole `mergeproof verify` process against plain z3, on scenarios from files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::measure::{self, Limits, Measurement, Method};
use crate::{Result, table};

pub fn compare(folders: &[PathBuf], limits: Limits) -> Result<()> {
    let (mut times, mut speed_ups) = (Vec::new(), Vec::new());
    println!("| scenario | verdict | mergeproof | plain z3 | speed-up |\n|---|---|--:|--:|--:|");
    for path in merge_files(folders)? {
        let (time, verdict) = whole_process(&path, limits)?;
        times.push(time);
        let mut peer_cells = "|".to_owned();
        let peer = measure::take(Method::Z3, &path, limits)?.filter(Measurement::is_decided);
        if let Some(peer) = peer.filter(|_| verdict != "unknown") {
            if peer.verdict.as_deref() != Some(verdict) {
                return Err(format!("z3 contradicts the verdict on {}", path.display()).into());
            }
            let speed_up = peer.time.div_duration_f64(time);
            speed_ups.push(speed_up);
            peer_cells = format!("{} | {speed_up:.1}", table::time(peer.time));
        }
        let name = path.file_stem().unwrap_or_default().display();
        println!("| {name} | {verdict} | {} | {peer_cells} |", table::time(time));
    }

    times.sort_unstable();
    let median = times.get(times.len() / 2).ok_or("those folders hold no .merge file")?;
    println!("\nMedian of {} scenarios: {}.", times.len(), table::time(*median));
    if !speed_ups.is_empty() {
        let count = speed_ups.len();
        let mean = (speed_ups.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64).exp();
        println!("Geometric mean of the speed-up, on the {count} that both decide: {mean:.1}.");
    }
    Ok(())
}

fn merge_files(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in
            fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?
        {
            files.push(entry?.path());
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "merge"));
    files.sort();
    Ok(files)
}

fn whole_process(path: &Path, limits: Limits) -> Result<(Duration, &'static str)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mergeproof"));
    command.args(["verify", "--timeout", &limits.timeout.to_string()]).arg(path);
    let (time, output) = measure::median_run(&mut command, limits)?;
    match output.status.code() {
        Some(0) => Ok((time, "verified")),
        Some(1) => Ok((time, "conflict")),
        Some(3) => Ok((time, "unknown")),
        _ => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
