//! URLs and IPv4 addresses.

use std::borrow::Cow;
use std::net::Ipv4Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use weir_core::TypeKind;

use crate::function::{Function, Param::*, function};
use crate::kernel::per_row;

const FORM: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*').remove(b' ');

pub fn functions() -> Vec<Function> {
    let text = |syntax, params, about| {
        function(syntax, params).about(about).gives(TypeKind::STRING).or_null()
    };
    vec![
        text(
            "PARSE_URL(url, part)",
            &[Text, Text],
            "The `'PROTOCOL'`, `'AUTHORITY'`, `'USERINFO'`, `'HOST'`, `'FILE'`, `'PATH'`, \
             `'QUERY'` or `'REF'`, or NULL.",
        )
        .kernel(|site| per_row!(site, |url: &str, part: &str| url_part(url, part))),
        text(
            "PARSE_URL(url, 'QUERY', key)",
            &[Text, Text, Text],
            "The first value of a parameter, not decoded.",
        )
        .kernel(|site| {
            per_row!(site, |url: &str, part: &str, key: &str| {
                let query = url_part(url, part).filter(|_| part == "QUERY");
                query.and_then(|query| {
                    query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
                })
            })
        }),
        text("URL_ENCODE(text)", &[Text], "Encodes as an HTML form does.").kernel(|site| {
            per_row!(site, |text: &str| utf8_percent_encode(text, FORM)
                .to_string()
                .replace(' ', "+"))
        }),
        text("URL_DECODE(text)", &[Text], "The reverse, or NULL for a malformed escape.")
            .kernel(|site| per_row!(site, |text: &str| url_decode(text))),
        function("INET_ATON(address)", &[Text])
            .about("An IPv4 address as a number, or NULL. `127.1` stands for `127.0.0.1`.")
            .gives(TypeKind::BigInt)
            .or_null()
            .kernel(|site| per_row!(site, |address: &str| address_number(address))),
        text("INET_NTOA(number)", &[Integer], "The reverse, or NULL out of range.").kernel(
            |site| {
                per_row!(site, |number: i64| u32::try_from(number)
                    .ok()
                    .map(|bits| Ipv4Addr::from(bits).to_string()))
            },
        ),
    ]
}

/// Cuts as `java.net.URL` does, which neither decodes nor normalises.
fn url_part<'a>(url: &'a str, part: &str) -> Option<&'a str> {
    let cut = |text: &'a str, at| text.split_once(at).map_or((text, None), |(a, b)| (a, Some(b)));
    let (scheme, rest) = url.trim_matches(|c| c <= ' ').split_once(':')?;
    let known = ["http", "https", "ftp", "file", "mailto"];
    let protocol = known.into_iter().find(|known| known.eq_ignore_ascii_case(scheme))?;
    let (rest, fragment) = cut(rest, '#');
    let (authority, file) = match rest.strip_prefix("//") {
        Some(rest) => {
            let (authority, file) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            (Some(authority), file)
        }
        None => (None, rest),
    };
    let (user, place) = match cut(authority.unwrap_or(""), '@') {
        (user, Some(place)) => (Some(user), place),
        (place, None) => (None, place),
    };
    let host_end = place.find(']').map_or_else(|| place.find(':'), |bracket| Some(bracket + 1));
    let (host, port) = place.split_at(host_end.unwrap_or(place.len()));
    if port.len() > 1 {
        port.strip_prefix(':')?.parse::<u32>().ok()?;
    }
    match part {
        "PROTOCOL" => Some(protocol),
        "AUTHORITY" => authority,
        "USERINFO" => user,
        "HOST" => Some(host),
        "FILE" => Some(file),
        "PATH" => Some(cut(file, '?').0),
        "QUERY" => cut(file, '?').1,
        "REF" => fragment,
        _ => None,
    }
}

fn url_decode(text: &str) -> Option<String> {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let decoded =
        || Cow::into_owned(percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy());
    text.split('%').skip(1).all(is_escape).then(decoded)
}

fn address_number(address: &str) -> Option<i64> {
    let byte = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+'));
    let mut parts = address.split('.');
    let mut bytes = [0, 0, 0, byte(parts.next_back()?)?];
    for (position, part) in parts.enumerate() {
        *bytes[..3].get_mut(position)? = byte(part)?;
    }
    Some(u32::from_be_bytes(bytes).into())
}
