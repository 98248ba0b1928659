//! Tokens and passwords on a subject's command line, which no report may repeat.

use std::ffi::OsStr;
use std::ops::Range;

use crate::shell;

const MASK: &str = "***";
/// A name that ends in one of these words, in any case, introduces a secret.
const LAST_WORDS: [&str; 7] = ["auth", "key", "pass", "pat", "pw", "pwd", "sig"];
/// These count even where they are run together with another word.
const ENDINGS: [&str; 11] = [
    "accesskey",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "token",
];
/// A name that ends in one of these is about a secret, and does not hold one.
const ABOUT: [&str; 13] = [
    "cmd", "command", "dir", "env", "file", "length", "limit", "name", "path", "size", "stdin",
    "type", "url",
];
/// How the tokens of well-known services begin.
const PREFIXES: [&str; 12] = [
    "AKIA",
    "eyJ",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "npm_",
    "sk-",
    "xoxb-",
    "xoxp-",
];
const SHORTEST_TOKEN: usize = 20;
/// A shorter secret is masked only where it stands, since its letters are in any text.
const SHORTEST_ECHO: usize = 6;

/// The secrets of one command line.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Each word, with the places of its secrets.
    words: Vec<(Vec<u8>, Vec<Range<usize>>)>,
}

impl Secrets {
    /// Finds the values of options, variables and headers with a telling name, the credentials of
    /// URLs, and tokens with a well-known prefix; inside a `sh -c` script too.
    pub fn among(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut follows_option = false;
        let scan = |word: Vec<u8>| {
            let places = match follows_option && !word.starts_with(b"--") && !word.is_empty() {
                true => vec![Range {
                    start: 0,
                    end: word.len(),
                }],
                false => places_in(&word),
            };
            follows_option = word.starts_with(b"-") && word.iter().all(is_name) && tells(&word);
            (word, places)
        };
        let words = words.into_iter();
        let bytes = words.map(|word| word.as_ref().as_encoded_bytes().to_vec());
        Self {
            words: bytes.map(scan).collect(),
        }
    }

    /// The words, with each secret masked.
    pub fn masked_words(&self) -> Vec<String> {
        let plain = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        self.rewrite(plain, |_| MASK.into())
    }

    /// The command line for bash. A secret becomes the environment variable that holds it, or else
    /// `SECRET_1` and so on, which bash then asks for.
    pub fn shell_command(&self) -> String {
        let mut unnamed = 0;
        let variable = |secret: &[u8]| {
            let holds = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
                let name = name.into_string().ok()?;
                let is_variable = name
                    .bytes()
                    .all(|it| it.is_ascii_alphanumeric() || it == b'_');
                (is_variable && name != "_" && value.as_encoded_bytes() == secret).then_some(name)
            };
            // Any variable may happen to hold a short value.
            let mut variables = std::env::vars_os().filter(|_| secret.len() >= SHORTEST_ECHO);
            let name = variables.find_map(holds).unwrap_or_else(|| {
                unnamed += 1;
                format!("SECRET_{unnamed}")
            });
            format!("\"${{{name}:?}}\"")
        };
        self.rewrite(|text| shell::quote(text), variable).join(" ")
    }

    /// Masks the secrets in text from the subject, which may echo its arguments.
    pub fn mask(&self, text: &str) -> String {
        let words = self.words.iter();
        let secrets = words.flat_map(|(word, places)| places.iter().map(|at| &word[at.clone()]));
        let mut secrets = Vec::from_iter(secrets.filter(|it| it.len() >= SHORTEST_ECHO));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.into_iter().fold(text.into(), |text, secret| {
            text.replace(&*String::from_utf8_lossy(secret), MASK)
        })
    }

    fn rewrite(
        &self,
        plain: impl Fn(&[u8]) -> String,
        mut secret: impl FnMut(&[u8]) -> String,
    ) -> Vec<String> {
        let rewrite = |(word, places): &(Vec<u8>, Vec<Range<usize>>)| {
            let (mut text, mut done) = (String::new(), 0);
            for place in places {
                if place.start > done {
                    text += &plain(&word[done..place.start]);
                }
                text += &secret(&word[place.clone()]);
                done = place.end;
            }
            if done < word.len() || places.is_empty() {
                text += &plain(&word[done..]);
            }
            text
        };
        self.words.iter().map(rewrite).collect()
    }
}

fn is_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(byte)
}

/// Whether a name says that its value is a secret.
fn tells(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_ascii_lowercase();
    let words = || name.rsplit(['-', '_', '.']);
    let last = words().next().unwrap_or_default();
    let is_telling = |word: &str| ENDINGS.iter().any(|end| word.ends_with(end));
    let is_denial = name.trim_start_matches('-').starts_with("no-");
    !is_denial
        && name != "pwd"
        && (LAST_WORDS.contains(&last) || (words().any(is_telling) && !ABOUT.contains(&last)))
}

fn places_in(word: &[u8]) -> Vec<Range<usize>> {
    let (mut places, mut at) = (Vec::new(), 0);
    while at < word.len() {
        let end = at + word[at..].iter().take_while(|byte| is_name(byte)).count();
        let place = secret_at(word, at..end).filter(|place| !place.is_empty());
        at = place.as_ref().map_or(end + 1, |place| place.end);
        places.extend(place);
    }
    places
}

/// The secret that the name at `span` introduces, or is.
fn secret_at(word: &[u8], span: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&word[span.clone()], &word[span.end..]);
    let until = |start: usize, ends: &[u8]| {
        start
            ..start
                + word[start..]
                    .iter()
                    .take_while(|it| !ends.contains(it))
                    .count()
    };
    if name.len() >= SHORTEST_TOKEN
        && name.iter().any(u8::is_ascii_digit)
        && PREFIXES.iter().any(|it| name.starts_with(it.as_bytes()))
    {
        return Some(span);
    }
    if rest.starts_with(b"://") {
        let authority = until(span.end + 3, b"/ \n");
        let text = &word[authority.clone()];
        let end = text.iter().rposition(|&byte| byte == b'@')?;
        // A user's name with no password is a token, unless the scheme has its own way to log in.
        let colon = text[..end].iter().position(|&byte| byte == b':');
        let start = colon
            .map(|at| at + 1)
            .or(name.starts_with(b"http").then_some(0))?;
        return Some(authority.start + start..authority.start + end);
    }
    let skipped = |start: usize, set: &[u8]| {
        start
            + word[start..]
                .iter()
                .take_while(|it| set.contains(it))
                .count()
    };
    let is_scheme = |name: &[u8]| name.eq_ignore_ascii_case(b"bearer") || name == b"Basic";
    let start = match rest {
        [b' ', ..] if is_scheme(name) => skipped(span.end, b" "),
        _ if !tells(name) => return None,
        // An assignment that is a word of its own has no shell syntax around its value.
        [b'=', ..] if span.start == 0 && !is_script(rest) => return Some(span.end + 1..word.len()),
        [b'=', ..] => span.end + 1,
        [b':', ..] | [b'"', b':', ..] => skipped(span.end + 1, b": "),
        [b' ', ..] if name.starts_with(b"-") => skipped(span.end, b" "),
        _ => return None,
    };
    let value = match word.get(start)? {
        quote @ (b'"' | b'\'') => until(start + 1, &[*quote]),
        _ => until(start, b" \t\n&;'\""),
    };
    // The shell has yet to fill in a variable, and a scheme is followed by the secret itself.
    let text = &word[value.clone()];
    let first = text.split(|&byte| byte == b' ').next().unwrap_or_default();
    match () {
        () if text.starts_with(b"$") || text.starts_with(b"--") || is_scheme(first) => None,
        () if text.eq_ignore_ascii_case(b"token") => Some(until(skipped(value.end, b" "), b" '\"")),
        () => Some(value),
    }
}

/// Whether what follows a leading `NAME` is the rest of a script, such as `=abc exec ./tool`.
fn is_script(rest: &[u8]) -> bool {
    let mut later_words = rest.split(|&byte| byte == b' ').skip(1);
    later_words.any(|word| word == b"exec" || word.iter().any(|byte| b"./".contains(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_however_they_are_given() {
        for masked in [
            "tool|--token|@|-v",
            "tool|--api-key=@",
            "java|-Ddb.password=@|Main",
            "env|SECRET_KEY_BASE=@|GITHUB_TOKEN=@|PGPASSWORD=@|tool",
            "tool|https://me:@\u{1}host/x?access_token=@&page=1",
            "tool|https://@\u{1}host",
            "tool|-H|Authorization: Bearer @|-H|X-Api-Key: @",
            "tool|-H|Authorization: token @",
            "tool|{\"password\": \"@\"}",
            "sh|-c|TOKEN=@ exec ./tool --secret '@' --pass @; x",
        ] {
            let words = |secret| {
                let text = masked.replace('@', secret).replace('\u{1}', "@");
                Vec::from_iter(text.split('|').map(String::from))
            };
            let secrets = Secrets::among(words("hunter2x"));
            assert_eq!(secrets.masked_words(), words(MASK));
            assert_eq!(secrets.mask("bad: hunter2x!"), "bad: ***!");
        }
        let token = format!("ghp_{}", "a1".repeat(18));
        assert_eq!(Secrets::among([token]).masked_words(), [MASK]);
        let spaced = Secrets::among(["--password=a b&c"]);
        assert_eq!(spaced.masked_words(), ["--password=***"]);
    }

    #[test]
    fn other_words_stay() {
        let words = "env|PWD=/x|tokenizer.py|--token-file|t.txt|--no-auth|a|--monkey|b|--auth|--x|ssh://me@host|sh|-c|x --token $T|";
        let words = Vec::from_iter(words.split('|'));
        assert_eq!(Secrets::among(&words).masked_words(), words);
    }

    #[test]
    fn a_pasted_command_takes_its_secrets_from_the_environment() {
        let named = env!("CARGO_MANIFEST_DIR");
        let secrets = Secrets::among(["a b", "--token=hunter2x", "--password", named, ""]);
        assert_eq!(
            secrets.shell_command().replace("PWD", "CARGO_MANIFEST_DIR"),
            r#"'a b' --token="${SECRET_1:?}" --password "${CARGO_MANIFEST_DIR:?}" ''"#
        );
    }
}
