//! Commands for a person to paste into bash.

/// One word, in printable ASCII, so that it means the same in any locale and any log.
pub fn quote(word: impl AsRef<[u8]>) -> String {
    let word = word.as_ref();
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"%+,-./:=@_".contains(byte);
    // Some CI systems obey `##[` anywhere in a line, so no report prints it as it is.
    let is_plain = |at: usize| matches!(word[at], b' '..=b'~') && !word[..=at].ends_with(b"##[");
    let text = String::from_utf8_lossy(word);
    if !word.is_empty() && word.iter().all(is_bare) {
        return text.into_owned();
    }
    if (0..word.len()).all(is_plain) && !word.contains(&b'\'') {
        return format!("'{text}'");
    }
    let escape = |(at, &byte): (usize, &u8)| match byte {
        b'\'' | b'\\' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
        // An interactive bash may take `!` after `\'` for a history expansion.
        _ if byte == b'!' || !is_plain(at) => format!("\\x{byte:02x}"),
        _ => char::from(byte).to_string(),
    };
    format!(
        "$'{}'",
        String::from_iter(word.iter().enumerate().map(escape))
    )
}

/// Several words as one command line.
pub fn join(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    Vec::from_iter(words.into_iter().map(quote)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bash_reads_every_word_back_in_any_locale() {
        let mut random = fastrand::Rng::with_seed(1);
        let examples = [
            "",
            "\u{feff}a",
            "é1",
            "a b ",
            "it's!",
            "##[x]",
            "~",
            "\\n$x*",
        ];
        let mut words = Vec::from(examples.map(|word| word.as_bytes().to_vec()));
        for length in (0..500).map(|n| n % 6) {
            words.push((0..length).map(|_| random.u8(1..)).collect());
        }
        let command = format!("printf '%s\\0' {}", join(&words));
        assert_eq!(crate::visible::text_line(&command), command);
        for locale in ["C", "C.UTF-8"] {
            let mut bash = std::process::Command::new("bash");
            let output = bash.args(["-c", &command]).env("LC_ALL", locale).output();
            assert_eq!(output.unwrap().stdout, [words.join(&0), vec![0]].concat());
        }
    }
}
