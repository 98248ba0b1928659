//! `wireproof list`

use anyhow::Result;
use wireproof_report::visible;
use wireproof_vectors::{Case, Catalogue, Format};

use crate::corpus::CorpusArgs;
use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wireproof list tsvz --rule 4.3\n  wireproof list jjson --rules"
)]
pub struct Args {
    /// tdbin, tsvz or jjson [default: all three]
    format: Option<Format>,
    /// List the rules, each with the number of chosen cases that test it
    #[arg(long = "rules")]
    by_rule: bool,
    #[command(flatten)]
    corpus: CorpusArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let all = args.corpus.load(args.format)?;
    let cases = args.corpus.select(&all)?;
    let lines = if args.by_rule {
        rule_lines(&cases)
    } else {
        case_lines(&cases)
    };
    output::print(&visible::text(&lines))?;
    Ok(Exit::Success)
}

fn case_lines(cases: &[&Case]) -> String {
    let width = cases
        .iter()
        .map(|case| case.id.len())
        .max()
        .unwrap_or_default();
    let line = |case: &&Case| {
        format!(
            "{:<width$}  {:<7}  {:<6}  {}\n",
            case.id,
            case.class,
            case.level,
            case.rules.join(" ")
        )
    };
    cases.iter().map(line).collect()
}

fn rule_lines(cases: &[&Case]) -> String {
    let formats = Format::all()
        .into_iter()
        .filter(|&format| cases.iter().any(|case| case.format == format));
    let rules: Vec<_> = formats
        .flat_map(|format| &Catalogue::builtin(format).rules)
        .collect();
    let width = rules
        .iter()
        .map(|rule| rule.id.len())
        .max()
        .unwrap_or_default();
    let mut lines = String::new();
    for rule in rules {
        let tested = cases
            .iter()
            .filter(|case| case.rules.contains(&rule.id))
            .count();
        let tested = if rule.untestable.is_some() {
            "-".to_owned()
        } else {
            tested.to_string()
        };
        lines += &format!(
            "{:<width$}  {:<6}  {tested:>3}  {}\n",
            rule.id, rule.level, rule.summary
        );
    }
    lines
}
