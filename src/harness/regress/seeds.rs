//! Running a script once for each of several seeds, and summing up each test.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::run::{Script, ScriptRunner, TestCase, TestStatus, TestSuite};
use super::selection::TestSelection;

const MAX_SEEDS: usize = 1000;

/// Written as test numbers are: `1-5` or `1,7,20-22`.
#[derive(Clone, Debug)]
pub struct Seeds(Vec<u64>);

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Seeds, Self::Err> {
        let seeds = text.parse::<TestSelection>().ok().and_then(|selection| selection.listed(MAX_SEEDS));
        seeds.map(Seeds).ok_or("expected up to 1000 seeds, such as 1-5 or 1,7,20-22")
    }
}

impl Seeds {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// One case for each test, in the script's order.
    pub fn run(&self, runner: &ScriptRunner, script: &Script) -> TestSuite {
        let mut whole = TestSuite { path: script.path.clone(), cases: Vec::new(), numbers: Vec::new() };
        let mut tries: FxHashMap<_, Vec<(u64, TestCase)>> = FxHashMap::default();
        for &seed in &self.0 {
            let runner = ScriptRunner { engine: runner.engine.with_seed(seed), ..runner.clone() };
            let suite = runner.run(script, |_| {});
            whole.numbers = suite.numbers;
            for case in suite.cases {
                tries.entry((case.line, case.name.clone())).or_default().push((seed, case));
            }
        }
        whole.cases = tries.into_values().filter_map(|tries| self.summed_up(tries)).collect();
        whole.cases.sort_by_key(|case| (case.line, case.name.clone()));
        whole
    }

    /// A test passes if it does with every seed. So a known failure is no surprise until it fails with none.
    fn summed_up(&self, tries: Vec<(u64, TestCase)>) -> Option<TestCase> {
        let has_passed =
            |case: &TestCase| matches!(case.status, TestStatus::Passed | TestStatus::UnexpectedPass);
        let others = tries.iter().filter(|(_, case)| !has_passed(case));
        let others: Vec<String> = others.map(|(seed, _)| seed.to_string()).collect();
        let (passes, took) = (tries.len() - others.len(), tries.iter().map(|(_, case)| case.took).sum());
        let (_, case) = tries.into_iter().min_by_key(|(_, case)| match case.status {
            TestStatus::Broken | TestStatus::Malformed => 0,
            TestStatus::UnexpectedFailure | TestStatus::KnownFailure => 1,
            TestStatus::Passed | TestStatus::UnexpectedPass | TestStatus::Ignored => 2,
        })?;
        let (share, others) = (format!("with {passes} of {} seeds", self.count()), others.join(","));
        let message = match case.status {
            TestStatus::Ignored => case.message,
            TestStatus::Passed => format!("{} {share}", case.message),
            TestStatus::UnexpectedPass => format!("{} (passed {share})", case.message),
            _ if case.is_test => format!("{} (passed {share}, but not with {others})", case.message),
            _ => format!("{} (with seeds {others})", case.message),
        };
        Some(TestCase { message, took, ..case })
    }
}
