//! Every figure that decides how hard the verifier tries, with its reason.
//!
//! None affects soundness. Most bound a search so that it stays linear in the program and leaves
//! time for the next tactic. Effort is counted in steps, terms and the solver's own units, and only
//! backstops read the clock. The limits on input are in `lang/budget.rs`.

/// The normal form of terms. Past a bound a term is left as it is.
pub(crate) mod rewriting {
    /// A longer sum is one atom, or each step of a long accumulation would copy it.
    pub(crate) const MAX_SUMMANDS: usize = 12;
    /// Repeated squaring would double the factors each time. This is a trip of eight lanes.
    pub(crate) const MAX_DEGREE: usize = 16;
    /// Repeated scaling makes coefficients that no solver is helped by.
    pub(crate) const MAX_COEFFICIENT_BITS: u64 = 512;
    /// Room for the product of two literals of the largest size.
    pub(crate) const MAX_FOLDED_BITS: u64 = 1 << 16;
    /// The nested `ite`s that a comparison is pushed through. Each can double its size.
    pub(crate) const PUSH_DEPTH: usize = 3;
    /// A longer conjunction is not merged into the one around it, so a long path stays linear.
    pub(crate) const MAX_MERGED: usize = 6;
    /// The writes that a read looks through. The solver does the rest.
    pub(crate) const READ_EFFORT: usize = 64;
    /// A branch counts as this many more writes, since both its arms are read.
    pub(crate) const READ_BRANCH_COST: usize = 7;
    /// The newest conditions of a path that are used to resolve branches.
    pub(crate) const RECORDED_CONDITIONS: usize = 32;
    /// The nested conjunctions that the path may decide: a loop's flags, under a guard.
    pub(crate) const DECIDED_DEPTH: usize = 2;
}

/// Queries.
pub(crate) mod solver {
    /// The effort for one query, in the first pass of a strategy and in the second. A unit is
    /// about a millisecond, so the default time limit allows twenty hard queries, and then two.
    pub(crate) const PASSES: [u64; 2] = [500, 5_000];
    /// A long program makes a long query, so it gets a unit more for so many statements.
    pub(crate) const STATEMENTS_PER_UNIT: u64 = 12;
    /// The steps that Z3 counts in about a millisecond.
    pub(crate) const Z3_STEPS: u64 = 3_000;
    /// cvc5 counts a few hundred, so this is about what it gets through within [`PATIENCE`].
    pub(crate) const CVC5_STEPS: u64 = 1_000;
    /// Solvers overrun their limits, so one is killed after `.0 * effort + .1` milliseconds.
    pub(crate) const PATIENCE: (u64, u64) = (3, 300);
    /// The models that are remembered: those of a few searches for an invariant.
    pub(crate) const KEPT_MODELS: usize = 256;
    /// A first try at a tactic gets one part in so many of the effort. Most proofs need no more.
    pub(crate) const BRIEF: u64 = 10;
    /// In a race a query counts as `.0` units, and one more for every `.1` bytes: about its time.
    pub(crate) const QUERY_WORK: (u64, u64) = (3, 1_500);
    /// The values that are computed from traces in the time of one unit.
    pub(crate) const EVALUATIONS_PER_UNIT: u64 = 10_000;
    /// The first thread's lead, so that it need not wait while the second starts a solver.
    pub(crate) const HEAD_START: i64 = 60;
    /// A walk from a model tries `.0` steps, and evaluates `.1` terms: the time of an easy query.
    pub(crate) const WALK: (usize, usize) = (120, 80_000);
    /// The outer terms of a large formula that are tried first: one edit, and its surroundings.
    pub(crate) const EXCERPTS: [usize; 2] = [250, 1_500];
    /// An excerpt is tried only of a formula this many times its size, so a miss costs little.
    pub(crate) const EXCERPT_RATIO: usize = 12;
}

/// The kernel's decision procedures.
pub(crate) mod kernel {
    /// The terms that case splitting visits for one output: about the time that a solver takes to start.
    pub(crate) const CASE_EFFORT: usize = 40_000;
    /// The terms of a local equality that the solver sees first: two spellings of one statement.
    pub(crate) const LOCAL_EXCERPT: usize = 160;
    /// The indices at which one general fact is used: the reads of a trip of four versions.
    pub(crate) const MAX_INSTANCES: usize = 14;
    /// Only the latest general facts are used, which keeps a long chain of loops linear.
    pub(crate) const MAX_FACTS: usize = 12;
    /// The terms of a formula that are searched for reads, for the same reason.
    pub(crate) const SEARCHED_TERMS: usize = 20_000;
    /// Smaller indices are used first. Those past this many terms count as alike.
    pub(crate) const SMALL_INDEX: usize = 30;
    /// Each round uses what the last one read: enough for two nested quantifiers and a neighbour.
    pub(crate) const QUANTIFIER_ROUNDS: usize = 3;
    /// The sums or divisions of a formula that get facts. Their pairs are quadratic in this.
    pub(crate) const MAX_NEIGHBOURS: usize = 48;
    /// Two of those are related if their arguments are this near: a trip of the widest unrolling.
    pub(crate) const NEIGHBOUR_GAP: i64 = super::alignment::MAX_STRIDE as i64;
    /// The ends of one series between which its growth is stated, pair by pair: those of three sums.
    pub(crate) const MAX_COMPARED_ENDS: usize = 6;
    /// The calls that are unfolded for one obligation: three levels of two branching procedures.
    pub(crate) const MAX_UNFOLDINGS: usize = 32;
    /// The calls that contracts are used at. Their pairs are quadratic in this.
    pub(crate) const MAX_CALLS: usize = 48;
    /// The values in a counterexample: what fits on a screen.
    pub(crate) const SHOWN_VALUES: usize = 24;
}

/// The choice and the order of proofs.
pub(crate) mod proving {
    /// In statements of all four versions. Past it, local queries beat one about the whole.
    pub(crate) const LONG_PROGRAM: usize = 1_500;
    /// In outermost statements of base. Past it, a thread for the diff costs less than it saves.
    pub(crate) const SIDE_BY_SIDE: usize = 500;
    /// The terms that case splitting visits for all outputs: ten hard ones.
    pub(crate) const ALL_CASES_EFFORT: usize = 10 * super::kernel::CASE_EFFORT;
    /// With more open outputs, those that need the same cheap proof get it together.
    pub(crate) const FEW_OUTPUTS: usize = 4;
    /// The conditions on the input that an invariant may split on. Each adds two regions.
    pub(crate) const MAX_CASES: usize = 6;
    /// Such a condition has fewer than `.0` terms, and is among the outermost `.1` of the output.
    pub(crate) const CASE_SEARCH: (usize, usize) = (16, 2_000);
    /// Rich guesses can take many rounds for a loop to fail. Equalities are never cut short.
    pub(crate) const MAX_ROUNDS: usize = 70;
    /// Up to so many loops, a round ends at its first counterexample. More would make it quadratic.
    pub(crate) const FEW_LOOPS: usize = 12;
    /// The models of failed proofs that are kept for a long run. Each can take a tenth of a second.
    pub(crate) const MAX_POSTPONED: usize = 8;
    /// The names that are tested for a misspelling. Each is compared with all the others.
    pub(crate) const MAX_SUSPECTS: usize = 50;
    /// The reads and calls of a Horn clause that get congruence, which is quadratic in them.
    pub(crate) const MAX_CONGRUENT: usize = 60;
    /// How deep reads in the indices of other reads are expanded for a Horn clause.
    pub(crate) const NESTED_READS: usize = 4;
}

/// Local equalities.
pub(crate) mod sweep {
    /// The terms of two candidates that are compared: about one statement.
    pub(crate) const NEIGHBOURHOOD: usize = 32;
    /// The sweep stops asking once this many more equations have failed than have held.
    pub(crate) const PATIENCE: isize = 40;
    /// Of the terms with one fingerprint, `.0` are looked at and `.1` are put to the solver.
    pub(crate) const MAX_CANDIDATES: (usize, usize) = (256, 2);
}

/// Aligning loops.
pub(crate) mod alignment {
    /// How far from the diagonal loops are paired, beyond the difference in their numbers.
    pub(crate) const BAND: usize = 24;
    /// Added to a likeness of up to 1,000, so that among like loops a follower finds a leader.
    pub(crate) const FOLLOWER_BONUS: u32 = 50;
    /// The alignments that are tried for one goal. Each costs a whole search for invariants.
    pub(crate) const MAX_ALTERNATIVES: usize = 3;
    /// People peel a trip or two, and a pipeline has up to three stages.
    pub(crate) const MAX_PEELED: usize = 3;
    /// A chaser may have to make up for that many at once.
    pub(crate) const CHASE_SLACK: usize = MAX_PEELED;
    /// The runs that a chase is fitted to: each remainder of the widest unrolling, twice.
    pub(crate) const PACING_RUNS: usize = 2 * MAX_STRIDE + 8;
    /// The statements of a version that is chased or reordered. Each of its loops is held against each.
    pub(crate) const MAX_CHASED_SIZE: usize = 600;
    /// The orders that are tried for one goal: all those of a nest three deep, and one more.
    pub(crate) const MAX_REORDERINGS: usize = 6;
    /// The widest unrolling that people write.
    pub(crate) const MAX_STRIDE: usize = 16;
    /// The loops that one may have been split into, and the depth of a nest that it may flatten.
    pub(crate) const MAX_SPLIT: usize = 4;
    /// A bound seems constant if one sample in so many reaches it. The rest may leave early.
    pub(crate) const CONSTANT_BOUND: usize = 4;
    /// A loop is unrolled whole up to `.0` trips, past a byte's values, and `.1` statements in all.
    pub(crate) const MAX_UNROLLED: (usize, usize) = (300, 6_000);
}

/// Guessing invariants. A table's cost is about cubic in its terms, so each kind has a cap.
pub(crate) mod guessing {
    /// The modified variables of a fused loop: six in each of four versions.
    pub(crate) const MAX_VARIABLES: usize = 24;
    /// The scalars that it reads and leaves alone.
    pub(crate) const MAX_SURROUNDINGS: usize = 12;
    /// The live variables that it does not mention and that may fill those up: as many a version.
    pub(crate) const MAX_NEARBY: usize = 4 * MAX_SURROUNDINGS;
    /// The arrays that it leaves alone, and the variables that may mark a position: one a version.
    pub(crate) const MAX_PER_VERSION: usize = 4;
    /// The terms of a trip that are searched for all of these.
    pub(crate) const MAX_SURVEYED_TERMS: usize = 3_000;
    /// Cells, calls and remainders, with their values a trip ago.
    pub(crate) const MAX_READS: usize = 28;
    /// Comparisons and constants of the text.
    pub(crate) const MAX_CONDITIONS: usize = 40;
    /// Those that no trip changes, and the largest constants. Each multiplies the candidates.
    pub(crate) const MAX_FIXED: usize = 3;
    /// The factors of products, which makes 45 of them. At most `.1` are left alone by the loop.
    pub(crate) const MAX_FACTORS: (usize, usize) = (9, 5);
    /// The degree of a polynomial: that of a sum of cubes, or of a nest four deep.
    pub(crate) const MAX_DEGREE: usize = 4;
    /// The monomials of one higher degree: those of degree four in three variables.
    pub(crate) const MAX_MONOMIALS: usize = 15;
    /// The terms of a closed form: a choice in each of sixteen lanes.
    pub(crate) const MAX_CLOSED_TERMS: usize = 250;
    /// Quotients and remainders of variables.
    pub(crate) const MAX_REDUCTIONS: usize = 12;
    /// A counter can overshoot its bound by its stride, up to this.
    pub(crate) const MAX_OVERSHOOT: i64 = 8;
    /// The writes and the scans of a trip that get facts about ranges of cells.
    pub(crate) const MAX_ACCESSES: (usize, usize) = (6, 4);
    /// The comparisons that are read as facts about an arbitrary cell.
    pub(crate) const MAX_CELL_CONDITIONS: usize = 10;
    /// The terms in an index, a read or a comparison, its variant, and a written value.
    pub(crate) const SIMPLE: (usize, usize, usize, usize) = (16, 24, 30, 60);
    /// An equation with more summands is taken for an accident of the states seen.
    pub(crate) const MAX_SUMMANDS: usize = 7;
    /// The largest numerator of a coefficient. Far below the prime's root, so a fraction is unique.
    pub(crate) const MAX_COEFFICIENT: i128 = 1 << 24;
    /// Its largest denominator: 6!, which clears those of the sums of powers up to the fifth.
    pub(crate) const MAX_DENOMINATOR: u64 = 720;
    /// A state is probed at `.0` cells just written and `.1` near a counter, where ranges end.
    pub(crate) const PROBED_CELLS: (usize, usize) = (3, 4);
    /// Operands of over `.0` bits cost a trace a step for every `.1`, so repeated squaring ends it.
    pub(crate) const LARGE_NUMBERS: (u64, u64) = (256, 16);
    /// The quantifiers that a loop may be working through: two in each of four versions.
    pub(crate) const MAX_QUANTIFIERS: usize = 8;
    /// The states of one loop that are taken from one run. Later ones seldom add anything.
    pub(crate) const STATES_PER_RUN: usize = 30;
    /// The values that are computed from traces, once `.1` runs have been seen: some 50 ms.
    pub(crate) const EVALUATIONS: (usize, usize) = (1_500_000, 8);
    /// Steps for one trace and for all, and how many more each statement allows.
    pub(crate) const TRACE_FUEL: [(u64, u64); 2] = [(6_000, 20), (300_000, 200)];
    /// Of `.1` inputs, `.0` that pass the assumptions are wanted: more than a table has terms.
    pub(crate) const SAMPLES: (usize, u64) = (90, 900);
    /// So many will do if none finishes, since those show only the first trips of one loop.
    pub(crate) const UNFINISHED_SAMPLES: usize = 30;
    /// Steps for one sample and for all, and how many more each statement allows.
    pub(crate) const SAMPLE_FUEL: [(u64, u64); 2] = [(6_000, 20), (600_000, 60)];
}

/// Relating recursive calls, to each other and to loops.
pub(crate) mod recursion {
    /// The levels of calls that are unfolded in a proof about loops: a step, and its base case.
    pub(crate) const USUAL_DEPTH: usize = 2;
    /// The contracts of one induction. Each is a query in each round.
    pub(crate) const MAX_CONTRACTS: usize = 12;
    /// The tests of a body that a contract may split on. Each two make four regions.
    pub(crate) const MAX_TESTS: usize = 6;
    /// The inputs that are multiplied, by each other and by a result.
    pub(crate) const MAX_FACTORS: usize = 4;
    /// The calls that a contract is guessed from: more in each small region than it has terms.
    pub(crate) const CALL_SAMPLES: usize = 400;
    /// Their arguments: base cases, a few levels above them, and the objects of a shaped input.
    pub(crate) const ARGUMENTS: std::ops::Range<i64> = -2..9;
    /// The checks that are spent on trimming contracts for a reader.
    pub(crate) const TRIMMING_CHECKS: usize = 80;
    /// The argument lists that are tried for a call in an invariant: all, for three parameters.
    pub(crate) const MAX_CALL_GUESSES: usize = 200;
    /// The fuel to evaluate one call on small arguments.
    pub(crate) const CALL_FUEL: u64 = 3_000;
    /// A guess whose call runs out of fuel this often in a row is about the wrong variables.
    pub(crate) const MAX_EXHAUSTED: usize = 12;
    /// The trips of each run at which guesses with calls are tested. Later ones cost more.
    pub(crate) const EXECUTED_TRIPS: usize = 5;
}

/// Searching for a conflict.
pub(crate) mod search {
    use std::ops::Range;

    /// Some inputs: their seeds, the fuel of a run, the steps of all, and more for each statement.
    pub(crate) struct Batch(pub(crate) Range<u64>, pub(crate) u64, pub(crate) u64, pub(crate) u64);

    /// Most conflicts show on these, which cost less than case splitting.
    pub(crate) const FIRST: Batch = Batch(0..4, 1_000, 5_000, 1);
    /// These cost less than starting a solver.
    pub(crate) const SMALL: Batch = Batch(4..24, 1_000, 25_000, 3);
    /// So do these, which are made of the edits' constants.
    pub(crate) const POINTED: Batch = Batch(0..4, 1_000, 10_000, 4);
    /// These cost about one failed search for an invariant.
    pub(crate) const MANY: Batch = Batch(24..600, 2_000, 150_000, 8);
    /// These are for each length, with [`STEPS_PER_TRIP`] more fuel for each trip.
    pub(crate) const LONG: Batch = Batch(0..12, 2_000, 60_000, 0);
    /// Narrow ranges make values collide, and wide ones tell them apart.
    pub(crate) const CELL_RANGES: [(i64, i64); 8] =
        [(0, 3), (-2, 5), (0, 1), (0, 9), (-1, 2), (-9, 14), (1, 6), (0, 2)];
    /// Scalars have ranges of their own, so that a long loop can run over cells that are alike.
    pub(crate) const SCALAR_RANGES: [(i64, i64); 5] = [(0, 4), (-2, 7), (1, 12), (-1, 2), (-6, 18)];
    /// A value of a larger size is in none of those ranges.
    pub(crate) const RARE: i64 = 18;
    /// The program's constants that join such a range: about as many as it has values.
    pub(crate) const MIXED_CONSTANTS: usize = 6;
    /// The constants that get inputs of their own. The edits' come first, and an edit has few.
    pub(crate) const POINTED_CONSTANTS: usize = 4;
    /// Fuel is for loops, so a run gets this much more for each statement, to pass the rest.
    pub(crate) const FUEL_PER_STATEMENT: u64 = 4;
    /// The steps of a trip through a typical loop.
    pub(crate) const STEPS_PER_TRIP: u64 = 25;
    /// Runs of more trips wait until the proofs have failed.
    pub(crate) const MEDIUM_LENGTH: i64 = 200;
    /// The fuel for one run of a program that no input has finished yet: a tenth of a second.
    pub(crate) const LONGEST_RUN: u64 = 3_000_000;
    /// The fuel to replay a model. It is enough for any run that an unrolling describes.
    pub(crate) const MODEL_FUEL: u64 = 100_000;
    /// The usual sizes of a block or a buffer, tried as lengths beside the program's constants.
    pub(crate) const USUAL_SIZES: [i64; 2] = [32, 128];
    /// Values of 9 and 18 digits: a few trips of a loop that takes four at a time.
    pub(crate) const HUGE: [i64; 2] = [7i64.pow(10), 7i64.pow(21)];
    /// A run is this much longer than a size, so that what follows a full buffer runs too.
    pub(crate) const OVERRUN: i64 = 3;
    /// The constants that may be sizes: past the small inputs, and within the fuel. Up to `.1`.
    pub(crate) const SIZES: (Range<i64>, usize) = (12..100_001, 8);
    /// The depths of unrolling. Each is about 2.5 times the last, up to the largest usual run.
    pub(crate) const DEPTHS: [usize; 6] = [1, 3, 8, 20, 50, (USUAL_SIZES[1] + OVERRUN) as usize];
    /// A deeper unrolling gets no second try. Its cost grows too fast for that to be enough.
    pub(crate) const RETRIED_DEPTH: usize = DEPTHS[2];
    /// The longest concrete run that is solved along: past a buffer of 1,024.
    pub(crate) const LONGEST_UNROLLING: i64 = 1_100;
    /// The trips of one version in an unrolling, beyond a few for each loop: room for that run.
    pub(crate) const MAX_TRIPS: usize = 1_500;
    /// Those few, so that a long chain of loops is unrolled to its end.
    pub(crate) const TRIPS_PER_LOOP: usize = 3;
    /// A run is followed if it is within this factor of the length wanted, as loops have strides.
    pub(crate) const SHORTFALL: usize = 4;
    /// The fuel for the run that an unrolling follows, and how many inputs are tried for it.
    pub(crate) const GUIDE: (u64, u64) = (60_000, 8);
    /// The calls that an unrolling unfolds: a linear recursion to every depth, or a tree to seven.
    pub(crate) const MAX_UNROLLED_CALLS: usize = 600;
    /// The values of a quantifier that an unrolling spells out, beyond a loop's trips.
    pub(crate) const EXTRA_VALUES: usize = 2;
    /// The most that it spells out, also of a range that is constant.
    pub(crate) const MAX_VALUES: usize = 64;
    /// The calls in progress in a run of core code, which recurses on the host's stack.
    pub(crate) const MAX_CALL_DEPTH: usize = 400;
    /// The names that get values of their own, and the constants that they are drawn from.
    pub(crate) const POOLS: (usize, usize) = (64, 48);
}

/// The warnings about runs that do not finish.
pub(crate) mod finishing {
    /// The fuel for a run on a small input.
    pub(crate) const FUEL: u64 = 2_000;
    /// Once all four have finished, `.0` small inputs are run, within `.1` steps: a millisecond.
    pub(crate) const BRIEFLY: (u64, u64) = (20, 12_000);
    /// Until they have, ten times as many, and `.2` more steps for each statement.
    pub(crate) const AT_LENGTH: (u64, u64, u64) = (200, 200_000, 8);
    /// The merge gets `.0` times the steps of the slowest other version and `.1` more, so that a
    /// slower algorithm is not taken for a hang.
    pub(crate) const AMPLE: (u64, u64) = (200, 400_000);
    /// The fuel for a run on a long input, or on a model.
    pub(crate) const LONG_FUEL: u64 = super::search::LONGEST_RUN / 10;
    /// The effort for a query about the assumptions, and for one that reaches an edit.
    pub(crate) const QUERIES: (u64, u64) = (1_000, 200);
    /// The trips that are unrolled: at first, to reach a late branch, and for all to finish.
    pub(crate) const TRIPS: (usize, usize, usize) = (3, 24, 40);
    /// The edited branches that are looked at, and those that the solver is asked to reach.
    pub(crate) const MAX_BRANCHES: (usize, usize) = (32, 6);
    /// The fuel to see whether an input reaches a branch.
    pub(crate) const PROBE_FUEL: u64 = 20_000;
}

/// Inputs that are shaped to meet a scenario's preconditions.
pub(crate) mod preconditions {
    use std::ops::Range;

    /// The longest array, and the most objects. Runs on them stay short under nested loops.
    pub(crate) const LARGEST: i64 = 9;
    /// The scalars and arrays that get values of their own, so that an input stays cheap to make.
    pub(crate) const MAX_NAMES: usize = super::search::POOLS.0;
    /// Narrow ranges make values collide, and wide ones tell them apart.
    pub(crate) const RANGES: [Range<i64>; 6] = [0..4, -3..6, 0..2, 1..10, -9..15, 0..7];
    /// The changes that are tried on one input. A sorted array of nine cells can need dozens.
    pub(crate) const MAX_CHANGES: usize = 120;
    /// Enough for two nested quantifiers over any array that has been given a shape.
    pub(crate) const FUEL: u64 = 400;
}

/// Shrinking a conflict's input, and finding the edits to blame. Costs are in interpreter steps.
pub(crate) mod shrinking {
    use std::time::Duration;

    /// For each of those tasks: thousands of trials of a small program, and a few of a huge one.
    pub(crate) const STEPS: u64 = 1_000_000;
    /// A trial may run `.0` times as long as the conflict and `.1` more. A longer one is no simpler.
    pub(crate) const FUEL: (u64, u64) = (2, 200);
    /// Starting a run, so that trials of an empty program are bounded too.
    pub(crate) const RUN_COST: u64 = 10;
    /// Copying an entry of an input, which outweighs the run where the input is large.
    pub(crate) const ENTRY_COST: u64 = 4;
    /// Copying a program costs a step for so many bytes of its text: about a node of its tree.
    pub(crate) const BYTES_PER_STEP: u64 = 4;
    /// The values of a table that are tried as its one value. A larger one is seldom simpler.
    pub(crate) const MAX_DEFAULTS: usize = 3;
    /// The halvings of one value: enough to find a threshold in a 64-bit number.
    pub(crate) const MAX_BISECTIONS: u64 = 80;
    /// The entries that are perturbed, at four runs each, to see if the variants agree by chance.
    pub(crate) const MAX_PERTURBATIONS: usize = 16;
    /// Conflicts are shrunk and blamed one by one until the program's statements and their runs'
    /// steps add up to this: all those of a small program, and the first few of a large one.
    pub(crate) const ALL_CONFLICTS: u64 = 20_000;
    /// An input of more entries than fit on a screen is cut down before conflicts share it.
    pub(crate) const FEW_ENTRIES: usize = 64;
    /// The groups into which those conflicts are then split. Each costs four slices and four runs.
    pub(crate) const MAX_GROUPS: usize = 32;
    /// Time to tidy a conflict found at the last moment. The command line waits longer than this.
    pub(crate) const GRACE: Duration = Duration::from_millis(100);
}

/// Building a merge.
pub(crate) mod merging {
    /// The samples that every candidate is run on. Few will do, as each refutation adds one.
    pub(crate) const RANDOM_INPUTS: u64 = 16;
    /// Their values: small, so that loops are short and comparisons go both ways.
    pub(crate) const SAMPLE_VALUES: [i64; 6] = [0, 1, 2, 3, -1, 5];
    /// Their fuel. A longer run would be repeated for every candidate.
    pub(crate) const RANDOM_FUEL: u64 = 5_000;
    /// For an input that refuted a candidate, on which the three are known to finish or fail.
    pub(crate) const REFUTING_FUEL: u64 = 20_000_000;
    /// A candidate does the work of both variants, so it may take this many times the steps of one.
    pub(crate) const SLOWDOWN: u64 = 8;
    /// The candidates tried without progress, besides a round of all moves. The space is exponential.
    pub(crate) const PATIENCE: usize = 600;
    /// The tokens that are blended. A hole is blended again at each depth around it.
    pub(crate) const MAX_BLENDED: usize = 4_000;
    /// The parts of one variant's insertion between which the other's is tried. Each is a candidate.
    pub(crate) const MAX_SPLIT: usize = 12;
    /// The fillings that join two edits of one statement. Each costs a proof.
    pub(crate) const MAX_JOINS: usize = 200;
    /// The tokens of an item that estimate its likeness. More would fill the sketch's 64 bits.
    pub(crate) const SKETCHED_TOKENS: usize = 48;
    /// A candidate gets one in `.0` of the time left, or in `.1` of the limit if that is more, so
    /// that a hard one leaves time for an easier one.
    pub(crate) const SHARE: (u32, u32) = (2, 8);
    /// Work that a result does not need gets one part in so many of the time limit.
    pub(crate) const ASIDE: u32 = 10;
}

/// The total claim.
pub(crate) mod total {
    /// Its first stages get one part in so many of the time limit: by default, and as the verdict.
    pub(crate) const SHARE_OF_TIME: [u32; 2] = [4, 2];
    /// The tactics of the strategy that run before a hang is looked for: by default those for the
    /// usual invariants, and as the verdict those with no solver.
    pub(crate) const TACTICS_FIRST: [usize; 2] = [16, 4];
    /// Of the outermost `.0` terms of a loop's condition, `.1` comparisons are tried as counters.
    pub(crate) const COUNTER_CANDIDATES: (usize, usize) = (200, 6);
    /// The terms that case splitting visits for one of those: a trip with a few branches.
    pub(crate) const COUNTER_EFFORT: usize = 4_000;
    /// The entries of an input's table that are spelt out in an obligation.
    pub(crate) const MAX_PINNED: usize = 300;
    /// The calls that are looked at on the way round a cycle of definitions.
    pub(crate) const UNFOLDED_CALLS: usize = 24;
    /// Of `.1` inputs, `.0` on which the given versions end are wanted, as for invariants.
    pub(crate) const SAMPLES: (usize, u64) = (60, 400);
    /// The steps for one sample.
    pub(crate) const SAMPLE_FUEL: u64 = 3_000;
    /// The trips or calls of one run that guesses are fitted to.
    pub(crate) const TRIPS_PER_RUN: usize = 30;
    /// The differences that are tried as measures, and as many other terms.
    pub(crate) const MAX_MEASURES: usize = 24;
    /// The trips that the solver may hold against a ranking. Each usually adds a measure.
    pub(crate) const RANKING_ROUNDS: usize = 12;
    /// The measures, facts or leaders that are tried for a recursive definition. Each is a query.
    pub(crate) const CALL_GUESSES: usize = 8;
    /// The trips after which a run may have settled in a recurrent set. An early one reads best.
    pub(crate) const SETTLING_TRIPS: [usize; 3] = [0, 2, 8];
    /// The moduli that a recurrent set may use, beside the loop's own strides.
    pub(crate) const MODULI: [i64; 1] = [2];
    /// The fuel for a run on a small input.
    pub(crate) const FUEL: u64 = 2_000;
    /// The fuel to find a repeated state, in turn: up to a few rounds of a 16-bit counter.
    pub(crate) const PATIENT_FUEL: [u64; 3] = [FUEL, 100_000, 1_500_000];
    /// `.0` inputs within `.1` steps, which cost less than starting a solver.
    pub(crate) const FEW_INPUTS: (u64, u64) = (20, 40_000);
    /// These cost about one failed search for an invariant.
    pub(crate) const MANY_INPUTS: (u64, u64) = (400, 400_000);
    /// The search gives up on runs that use up their fuel after this many that it cannot explain.
    pub(crate) const MAX_SUSPECTS: usize = 8;
}
