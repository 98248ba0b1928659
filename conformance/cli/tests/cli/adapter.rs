//! `wireproof adapter`: the envelope, which all formats share.

use serde_json::{Value, json};

use crate::support::Folder;

fn replies(requests: &[String]) -> Vec<Value> {
    let ran =
        Folder::new().run_with_input(&["adapter", "jjson"], requests.join("\r\n\n").as_bytes());
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let replies = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    replies.collect()
}

#[test]
fn each_op_is_answered_under_its_id() {
    let hex = hex::encode("0.6\n#a:i:1\n1\n7\n");
    let value =
        json!({"schemas": [[{"name": "a", "type": "i", "size": "1"}]], "rows": [{"a": "7"}]});
    let requests = [
        json!({"id": 1, "op": "hello", "protocol": 1, "format": "jjson", "unknown": []}),
        json!({"id": 2, "op": "check", "hex": hex}),
        json!({"id": 3, "op": "decode", "hex": hex}),
        json!({"id": "four", "op": "encode", "value": value}),
        json!({"id": 5, "op": "recode", "hex": hex::encode("0.6\n#a:i:01\n01\n7\n")}),
        json!({"id": 6, "op": "decode", "hex": ""}),
    ];
    let replies = replies(&requests.map(|request| request.to_string()));
    assert_eq!(
        replies[0]["ok"]["ops"],
        json!(["check", "decode", "encode", "recode"])
    );
    assert_eq!(replies[1], json!({"id": 2, "ok": null}));
    assert_eq!(replies[2], json!({"id": 3, "ok": value}));
    assert_eq!(replies[3], json!({"id": "four", "ok": hex}));
    assert_eq!(replies[4], json!({"id": 5, "ok": hex}));
    assert!(replies[5]["reject"].is_string() && replies[5]["code"] == "version");
}

#[test]
fn a_bad_request_is_never_taken_for_a_refused_input() {
    let wide = json!([[{"name": "a", "type": "s", "size": "4000000000"}]]);
    let requests = [
        "not JSON".to_owned(),
        json!({"id": 1, "op": "check"}).to_string(),
        json!({"id": 2, "op": "check", "hex": "zz"}).to_string(),
        json!({"id": 3, "op": "hash"}).to_string(),
        json!({"id": 4, "op": "hello", "format": "tdbin"}).to_string(),
        json!({"id": 5, "op": "hello", "protocol": 2}).to_string(),
        json!({"id": 6, "op": "encode", "value": {"schemas": wide, "rows": [{"a": ""}]}})
            .to_string(),
    ];
    let replies = replies(&requests);
    assert_eq!(replies.len(), requests.len());
    assert!(
        replies.iter().all(|reply| reply["unsupported"].is_string()),
        "{replies:?}"
    );
}
