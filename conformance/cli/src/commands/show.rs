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
    /// The ID of a case, a rule or an open point; or a section or a topic, to list what is in it
    id: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    let wanted = bare(&args.id);
    let mentioning = |format, id: &str| corpus::builtin_with(format, &[&format!("\"{id}\"")]);
    let format = wanted
        .split_once('/')
        .and_then(|(format, _)| format.parse().ok());
    let named = format.map_or(Ok(Vec::new()), |_| mentioning(format, &wanted))?;
    let text = if let Some(case) = named.iter().find(|case| case.id == wanted) {
        show_case(case)
    } else if let Some(rule) = rules().find(|rule| bare(&rule.id) == wanted) {
        show_rule(rule, &mentioning(None, &rule.id)?)
    } else if let Some(point) = catalogues().find_map(|catalogue| catalogue.open_point(&wanted)) {
        show_open_point(point, &mentioning(None, &point.id)?)
    } else {
        let cases = corpus::builtin(None)?;
        list_beneath(&wanted, &cases).ok_or_else(|| unknown(&args.id, &cases))?
    };
    output::print(&text)?;
    Ok(Exit::Success)
}

fn catalogues() -> impl Iterator<Item = &'static Catalogue> {
    Format::all().into_iter().map(Catalogue::builtin)
}

fn rules() -> impl Iterator<Item = &'static Rule> {
    catalogues().flat_map(|catalogue| &catalogue.rules)
}

/// An ID without what people may or may not type.
fn bare(id: &str) -> String {
    id.trim_matches(['[', ']', '§']).to_lowercase()
}

/// The rules of a section, such as `12`, or the cases of a topic, such as `tsvz/framing`.
fn list_beneath(parent: &str, cases: &[Case]) -> Option<String> {
    let parent = parent.trim_end_matches(['*', '.', '-', '/']);
    let is_beneath = |id: &str, separators: &[char]| {
        bare(id)
            .strip_prefix(parent)
            .is_some_and(|rest| rest.starts_with(separators))
    };
    let rules = rules()
        .filter(|rule| is_beneath(&rule.id, &['.', '-']))
        .map(|rule| (&rule.id, &rule.summary));
    let cases = cases
        .iter()
        .filter(|case| is_beneath(&case.id, &['/']))
        .map(|case| (&case.id, &case.why));
    let lines: String = rules
        .chain(cases)
        .map(|(id, about)| format!("{id}: {about}\n"))
        .collect();
    (!lines.is_empty()).then_some(lines)
}

fn unknown(typed: &str, cases: &[Case]) -> anyhow::Error {
    let points = catalogues()
        .flat_map(|catalogue| &catalogue.open_points)
        .map(|point| &point.id);
    let ids = rules()
        .map(|rule| &rule.id)
        .chain(points)
        .chain(cases.iter().map(|case| &case.id));
    let wanted = bare(typed);
    let distance = |id: &&String| strsim::osa_distance(&bare(id), &wanted);
    let hint = match ids
        .min_by_key(distance)
        .filter(|id| 3 * distance(id) <= wanted.len())
    {
        Some(nearest) => format!("the nearest is {nearest}"),
        None => "see `wireproof list`".to_owned(),
    };
    usage(format!(
        "no case, rule or open point is called `{typed}`; {hint}"
    ))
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
