//! `wireproof show`

use anyhow::Result;
use wireproof_report::visible;
use wireproof_vectors::{Case, Catalogue, Format, OpenPoint, Rule};

use crate::corpus;
use crate::exit::{Exit, usage};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wireproof show 4.3\n  wireproof show TDBIN-SAFE-DEPTH")]
pub struct Args {
    /// The ID of a case, a rule or an open point
    id: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cases = corpus::builtin(None)?;
    let catalogues = || Format::ALL.iter().map(|&format| Catalogue::builtin(format));
    let bare = |id: &str| id.trim_matches(['[', ']', '§']).to_lowercase();
    let wanted = bare(&args.id);
    let text = if let Some(case) = cases.iter().find(|case| case.id == wanted) {
        show_case(case)
    } else if let Some(rule) = catalogues()
        .flat_map(|catalogue| &catalogue.rules)
        .find(|rule| bare(&rule.id) == wanted)
    {
        show_rule(rule, &cases)
    } else if let Some(point) = catalogues().find_map(|catalogue| catalogue.open_point(&wanted)) {
        show_open_point(point, &cases)
    } else {
        return Err(usage(format!(
            "no case, rule or open point is called `{}`; see `wireproof list`",
            args.id
        )));
    };
    output::print(&text)?;
    Ok(Exit::Success)
}

/// The output is a case file, so the notes are comments.
fn show_case(case: &Case) -> String {
    let catalogue = Catalogue::builtin(case.format);
    let rules = case
        .rules
        .iter()
        .filter_map(|id| catalogue.rule(id))
        .map(|rule| (&rule.id, &rule.summary));
    let open = case
        .open
        .iter()
        .filter_map(|id| catalogue.open_point(id))
        .map(|point| (&point.id, &point.summary));
    let notes = rules
        .chain(open)
        .map(|(id, summary)| format!("# {id}: {}\n", visible::text_line(summary)));
    notes.collect::<String>() + "\n" + &case.to_toml()
}

fn show_rule(rule: &Rule, cases: &[Case]) -> String {
    let roles: Vec<&str> = rule.roles.iter().map(|role| role.name()).collect();
    let binds = if roles.is_empty() {
        String::new()
    } else {
        format!(", for: {}", roles.join(", "))
    };
    let untestable = rule
        .untestable
        .as_ref()
        .map(|reason| format!("\nNot testable: {reason}\n"))
        .unwrap_or_default();
    let tested = case_list(cases.iter().filter(|case| case.rules.contains(&rule.id)));
    format!(
        "{} ({}; {}{binds})\n{}\n{untestable}{tested}",
        rule.id, rule.section, rule.level, rule.summary
    )
}

fn show_open_point(point: &OpenPoint, cases: &[Case]) -> String {
    let observed = case_list(
        cases
            .iter()
            .filter(|case| case.open.as_ref() == Some(&point.id)),
    );
    format!(
        "{} (left open by {})\n{}\n{observed}",
        point.id,
        point.rules.join(", "),
        point.summary
    )
}

fn case_list<'a>(cases: impl Iterator<Item = &'a Case>) -> String {
    let lines: String = cases.map(|case| format!("  {}\n", case.id)).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\nCases:\n{lines}")
    }
}
