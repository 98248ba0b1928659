//! Foreign text in Markdown and CSV, where it has to stay text.

use crate::visible::text_line;

pub(crate) fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text_line(text).chars() {
        if "\\`*_[]<>|&!#~$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub(crate) fn markdown_row(cells: impl IntoIterator<Item = String>) -> String {
    cells
        .into_iter()
        .map(|cell| format!("| {} ", markdown_text(&cell)))
        .collect::<String>()
        + "|\n"
}

pub(crate) fn csv_document(rows: impl Iterator<Item = Vec<String>>) -> String {
    // A spreadsheet would run a cell that starts like a formula.
    let inert = |cell: String| {
        if cell.starts_with(['=', '+', '-', '@']) {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.iter().map(|cell| inert(text_line(cell))))
            .expect("rows are of one length");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail"))
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_formulas_stay_text() {
        assert_eq!(
            markdown_row(["a|<b>\n[x](y)".to_owned()]),
            "| a\\|\\<b\\>\\\\n\\[x\\](y) |\n"
        );
        assert_eq!(
            csv_document([vec!["=1+1".to_owned(), "a,\"b".to_owned()]].into_iter()),
            "'=1+1,\"a,\"\"b\"\n"
        );
    }
}
