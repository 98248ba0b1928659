//! What a scenario uses: its files, their lines, and its operations with their arguments.

use wireproof_core::diagnosis::Features;
use wireproof_vectors::Bytes;

use crate::record::{Dialect, committed, is_strict, lines, marker_name};
use crate::scenario::{Codec, File, Member, Scenario, Step};

pub(crate) fn features(scenario: &Scenario) -> Features {
    let mut features = Features::default();
    let store = scenario.store();
    let delimiter = Dialect::of(store, None).delimiter;
    features.add_if(delimiter != b'\t', "another delimiter than a tab", "§5.1");
    features.add_if(!is_strict(store), "a loose file", "§5.2");
    features.add_if(scenario.served, "a handler", "§21.7.1");

    let log = scenario.log.iter().map(|log| (store, log));
    let others = scenario.files.iter().map(|(name, file)| (&name[..], file));
    let written = scenario.steps.iter().flat_map(Step::written);
    for (name, file) in log
        .chain(others)
        .chain(written.map(|(name, file)| (&name[..], file)))
    {
        if let Some(codec) = Codec::of(name) {
            features.add_removable(true, "compression", "§16.1");
            features.add(codec.feature().name(), "§16.2");
        }
        let digits = name
            .split('.')
            .filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
        let longest = digits.map(str::len).max().unwrap_or(0);
        features.add_count(longest / 2, "bytes in an ordinal", "§17.3");
        features.add_if(name.contains(".rotated"), "a rotated part", "§17.2");
        let text = text_of(file, &mut features);
        features.size += text.len();
        log_text(&text, delimiter, &mut features);
    }
    features.add_count(scenario.files.len() + 1, "files", "§17.1");
    let closing = scenario.closing_read();
    for step in scenario.steps.iter().chain(&closing) {
        self::step(step, &mut features);
    }
    if !scenario.steps.is_empty() || !scenario.files.is_empty() {
        log_text(
            &super::groundwork::whole_log(scenario),
            delimiter,
            &mut features,
        );
        features.keep_all();
    }
    features
}

fn text_of(file: &File, features: &mut Features) -> Vec<u8> {
    let spec = match file {
        File::Bytes(text) => return text.to_vec(),
        File::Table(spec) => spec,
    };
    features.add_if(
        spec.symlink.is_some() || spec.hardlink.is_some(),
        "a link",
        "",
    );
    features.add_if(
        spec.dir || spec.raw.is_some(),
        "a part that may be unreadable",
        "",
    );
    let members = spec.members.as_deref().unwrap_or_default();
    features.add_count(members.len(), "members", "TSVZ-REV-MEMBERS");
    let texts = members.iter().filter_map(|member| match member {
        Member::Bytes(text) => Some(text),
        Member::Table(spec) => {
            features.add("a damaged member", "TSVZ-REV-BAD-MEMBER");
            spec.text.as_ref()
        }
    });
    let texts = Vec::from_iter(texts.chain(&spec.text).map(Bytes::to_vec));
    let is_open = |text: &Vec<u8>| committed(text).len() < text.len();
    let spans = texts.iter().rev().skip(1).any(is_open);
    features.add_removable(spans, "a line that spans members", "§16.1");
    features.add_removable(
        texts.len() > 1 && texts.iter().any(Vec::is_empty),
        "an empty member",
        "§16.1",
    );
    texts.concat()
}

fn log_text(text: &[u8], delimiter: u8, features: &mut Features) {
    features.add_removable(committed(text).len() < text.len(), "a torn tail", "§4.3");
    features.add_count(text.len() / 16, "times 16 bytes of log", "");
    let mut keys = std::collections::HashSet::new();
    // The middle of a long log adds time, and hardly a feature.
    let mut lines = Vec::from_iter(lines(text));
    if lines.len() > 300 {
        lines.drain(200..lines.len() - 100);
    }
    for line in lines {
        features.add_removable(line.ends_with(b"\r"), "CRLF", "§4.2");
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let fields = Vec::from_iter(line.split(|&byte| byte == delimiter));
        if line.starts_with(b"#") && marker_name(fields[0]).is_none() {
            features.add_removable(true, "a comment", "§11.1");
        } else if !line.is_empty() {
            features.add_removable(!keys.insert(fields[0]), "a key twice", "§3.3");
            let is_defaults = fields[0].eq_ignore_ascii_case(b"#_defaults_#");
            let changes = is_defaults && keys.len() > 1;
            features.add_removable(changes, "defaults that change after a row", "§14.4");
            record(&fields, features);
        }
    }
    features.add_count(keys.len(), "keys", "");
    features.add_size(keys.len() >= 8, "many keys", "§8.1");
}

/// A line of a log, or the arguments that become one.
fn record(fields: &[&[u8]], features: &mut Features) {
    if let Some(name) = marker_name(fields[0]) {
        let ends_white = fields.iter().any(|it| it.trim_ascii_end().len() < it.len());
        features.add_removable(ends_white, "trailing white space in a marker", "§10.4");
        return marker(name, features);
    }
    features.add_removable(fields.len() == 1, "a key alone", "§9.2");
    features.add_if(fields[0].is_empty(), "an empty key", "§8.4");
    features.add_if(
        fields[0].starts_with(b"#"),
        "a key that begins with #",
        "§8.3",
    );
    features.add_count(fields.len() - 1, "values in a row", "");
    features.add_size(
        fields.iter().map(|it| it.len()).sum::<usize>() >= 1024,
        "a long line",
        "§7.1",
    );
    features.add_size(fields.len() > 8, "a wide row", "§7.2");
    features.add_removable(
        fields[0].starts_with(b"<#>"),
        "a key that begins with <#>",
        "§8.3",
    );
    features.add_size(fields[0].len() >= 8, "a long key", "§8.1");
    for field in fields.iter().take(64) {
        features.add_if(field.is_empty(), "an empty field", "§14.2");
        features.add_removable(!field.is_ascii(), "non-ASCII text in a field", "§4.1");
        features.add_characters(field, "a field", "");
        features.add_count(field.len(), "bytes in a field", "");
        let ends_white = String::from_utf8_lossy(field).ends_with(char::is_whitespace);
        features.add_removable(ends_white, "trailing white space", "§10.1");
        features.add_removable(field.contains(&b'<'), "a less-than sign", "§13.4");
        features.add_if(
            field.iter().any(|byte| b"\t\n".contains(byte)),
            "a tab or a line feed to escape",
            "§13.3",
        );
        for token in ["<sep>", "<LF>", "<lt>", "<#>", "<CR>", "<NUL>"] {
            let has_token = memchr::memmem::find(field, token.as_bytes()).is_some();
            features.add_removable(has_token, token, "§13.2");
        }
    }
}

fn marker(name: &[u8], features: &mut Features) {
    features.add("a marker", "§12.1");
    features.add_removable(
        name.iter().any(u8::is_ascii_uppercase),
        "capitals in a marker",
        "§12.2.1",
    );
    let name = String::from_utf8_lossy(name).to_ascii_lowercase();
    let rule = match &name[..] {
        "defaults" => "§14.1",
        "fill_empty_with_default" => "§14.2",
        "return_defaults_when_missing" => "§14.5",
        "strip_trailing_whites" => "§10.3",
        "version" => "§6.4",
        "rotate" | "write_ack" | "on_corruption" | "member_size" | "snapshot" => "§12.4",
        _ if name.starts_with("checksum_") => {
            features.add("a checksum", "§15.3");
            "§15.2"
        }
        _ => return features.add_removable(true, "an unknown marker", "§12.3.1"),
    };
    features.add_removable(true, &format!("#_{name}_#"), rule);
}

fn step(step: &Step, features: &mut Features) {
    let staged = [
        (step.changes_files(), "files changed from outside"),
        (step.lock.is_some(), "a lock"),
        (step.decoy.is_some(), "a stand-in handler"),
        (step.terminal, "a terminal"),
        (step.args.is_some(), "a whole command line"),
        (step.send.is_some(), "a request"),
        (step.race.is_some(), "parallel clients"),
        (step.split || step.partial, "a request in pieces"),
    ];
    for (is_used, name) in staged {
        features.add_if(is_used, name, "");
    }
    for status in step
        .expectations()
        .flat_map(|it| it.statuses())
        .filter(|&&it| it != 0)
    {
        features.add(format!("an operation that gives status {status}"), "");
    }
    let request = step.send.as_ref().map(Bytes::to_vec).unwrap_or_default();
    let sent = lines(&request)
        .take(1)
        .flat_map(|line| line.split(|&byte| byte == b'\t'));
    let words = Vec::from_iter(step.words().chain(sent.map(<[u8]>::to_vec)));
    let raced = step
        .race
        .iter()
        .flat_map(|race| race.requests_of(0).take(4));
    for words in raced.chain([words]) {
        operation(&words, step.args.is_some(), features);
    }
}

fn operation(words: &[Vec<u8>], has_store: bool, features: &mut Features) {
    features.size += words.iter().map(|word| word.len() + 8).sum::<usize>();
    for word in words
        .iter()
        .filter(|word| word.starts_with(b"-") && word.len() < 16)
    {
        features.add(format!("`{}`", String::from_utf8_lossy(word)), "");
    }
    let is_operation = |word: &Vec<u8>| word.iter().all(u8::is_ascii_lowercase) && word.len() < 16;
    if let Some(at) = words.iter().position(is_operation) {
        let name = String::from_utf8_lossy(&words[at]);
        let rule = match &name[..] {
            "scrub" => "§19.4",
            // Nearly every scenario ends in one.
            "read" => "",
            _ => "§20.2.1",
        };
        features.add(format!("`{name}`"), rule);
        let arguments = Vec::from_iter(words[at + 1..].iter().map(Vec::as_slice));
        if name == "popitem" && arguments == [b"first"] {
            features.add("`popitem first`", rule);
        } else if !arguments.is_empty() && !has_store {
            record(&arguments, features);
        }
    }
}
