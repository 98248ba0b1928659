//! Every target under `cargo test`: a seeded smoke run, its past findings, and its place in `fuzz/`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use libtest_mimic::{Arguments, Trial};
use wireproof_fuzzing::{Bounds, Harness, Heap, Probe, Target};
use wireproof_harness::{starting_inputs, target, targets};
use wireproof_vectors::{Catalogue, Format};

/// How many starting inputs a smoke run takes, and how many damaged copies of each.
const SMOKE_SEEDS: usize = 60;
const SMOKE_MUTANTS: usize = 3;

fn fuzz_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz")
}

fn meter(work: &mut dyn FnMut()) -> Heap {
    let used = allocation_counter::measure(work);
    Heap {
        peak: used.bytes_max,
        total: used.bytes_total,
    }
}

fn smoke(target: &Target) {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut harness = Harness::new(*target, meter);
    let mut run = |input: &[u8]| {
        let outcome = catch_unwind(AssertUnwindSafe(|| harness.run(input)));
        assert!(outcome.is_ok(), "the input, in hex: {}", hex::encode(input));
    };
    run(b"");
    for mut input in rng.choose_multiple(starting_inputs(target), SMOKE_SEEDS) {
        run(&input);
        for _ in 0..SMOKE_MUTANTS.min(input.len()) {
            let (to, from) = (rng.usize(..input.len()), rng.usize(..input.len()));
            input[to] = if rng.bool() { input[from] } else { rng.u8(..) };
            run(&input);
        }
    }
    let stats = harness.stats();
    assert!(
        stats.useful > 0 && !stats.rules.is_empty(),
        "nothing was exercised: {stats:?}"
    );
    for rule in &stats.rules {
        assert!(
            Catalogue::builtin(target.format).rule(rule).is_some(),
            "{rule} is no rule"
        );
    }
}

fn past_findings() -> impl Iterator<Item = Trial> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(Result::unwrap);
    entries(fuzz_folder().join("regressions")).flat_map(move |folder| {
        entries(folder.path()).map(move |file| {
            let name = folder.file_name().into_string().unwrap();
            Trial::test(
                format!("{name}::replay::{}", file.file_name().display()),
                move || {
                    let target = target(&name).ok_or("no target has this name")?;
                    Harness::new(*target, meter).run(&std::fs::read(file.path())?);
                    Ok(())
                },
            )
        })
    })
}

fn the_registry_matches_the_fuzz_folder() {
    let manifest = std::fs::read_to_string(fuzz_folder().join("Cargo.toml")).unwrap();
    for Target { name, .. } in targets() {
        assert!(
            manifest.contains(&format!("name = \"{name}\"")),
            "fuzz/Cargo.toml lacks {name}"
        );
    }
    assert_eq!(manifest.matches("[[bin]]").count(), targets().count());
}

fn breaking_a_bound_is_a_finding() {
    let finding = |oracle: fn(&[u8], &mut Probe)| {
        let bounds = Bounds {
            time: Duration::from_millis(200),
            ..Bounds::DEFAULT
        };
        let target = Target {
            bounds,
            ..Target::new("planted", Format::Jjson, oracle)
        };
        let panic = catch_unwind(|| Harness::new(target, meter).run(b"x")).err();
        panic
            .map(|panic| *panic.downcast::<String>().unwrap())
            .unwrap_or_default()
    };
    fn allocate(bytes: usize) {
        std::hint::black_box(Vec::<u8>::with_capacity(bytes));
    }
    assert!(finding(|_, _| allocate(2 << 20)).starts_with("memory bound"));
    assert!(finding(|_, _| (0..200).for_each(|_| allocate(1 << 19))).starts_with("work bound"));
    assert!(finding(|_, _| spin()).starts_with("time bound"));
    assert_eq!(
        finding(|_, _| std::thread::sleep(Duration::from_millis(250))),
        ""
    );
}

fn the_meter_counts_what_is_held_and_what_is_allocated() {
    let block = |bytes| std::hint::black_box(Vec::<u8>::with_capacity(bytes));
    let _before = block(5000);
    let heap = meter(&mut || {
        let _held = block(100);
        drop(block(1000));
        drop(block(10));
    });
    assert_eq!((heap.peak, heap.total), (1100, 1110));
}

fn spin() {
    let now = || rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    let start = now();
    while Duration::try_from(now() - start).unwrap() < Duration::from_millis(250) {}
}

fn main() {
    let trial = |name: String, test: Box<dyn FnOnce() + Send>| {
        Trial::test(name, || {
            test();
            Ok(())
        })
    };
    let mut trials = vec![
        trial(
            "registry".into(),
            Box::new(the_registry_matches_the_fuzz_folder),
        ),
        trial(
            "meter".into(),
            Box::new(the_meter_counts_what_is_held_and_what_is_allocated),
        ),
        trial("bounds".into(), Box::new(breaking_a_bound_is_a_finding)),
    ];
    for target in targets() {
        trials.push(trial(
            format!("{}::smoke", target.name),
            Box::new(|| smoke(target)),
        ));
    }
    trials.extend(past_findings());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
