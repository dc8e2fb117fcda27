//! SASL and TLS under the Java client's names. Every kind of store is turned into PEM in memory.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use rdkafka::ClientConfig;
use regex::Regex;
use weir_core::options::{OptionReader, Options};
use weir_core::{Diagnostic, Result};

use super::jks;

/// Certificates and a private key, in DER.
#[derive(Default)]
pub struct Store {
    pub trusted: Vec<Vec<u8>>,
    /// A PKCS #8 key and its certificate chain.
    pub identity: Option<(Vec<u8>, Vec<Vec<u8>>)>,
}

/// The table's options. Stores are only read when a client is made.
pub struct Security(Options);

impl Security {
    pub fn read(reader: &OptionReader<'_>, native: &mut BTreeMap<String, String>) -> Result<Self> {
        let security = Self(reader.options().clone());
        let mut set = |name: &str, value: String| native.insert(name.into(), value);
        if let Some(algorithm) = security.get("ssl.endpoint.identification.algorithm") {
            let is_off = matches!(algorithm.trim(), "" | "none");
            set(
                "ssl.endpoint.identification.algorithm",
                if is_off { "none" } else { "https" }.into(),
            );
        }
        let inline = [
            ("ssl.truststore.certificates", "ssl.ca.pem"),
            ("ssl.keystore.certificate.chain", "ssl.certificate.pem"),
            ("ssl.keystore.key", "ssl.key.pem"),
        ];
        for (name, native_name) in inline {
            security.get(name).and_then(|text| set(native_name, tidy_pem(text)));
        }
        security
            .get("ssl.key.password")
            .and_then(|password| set("ssl.key.password", password.into()));
        if security
            .get("security.protocol")
            .is_some_and(|p| p.trim().to_ascii_uppercase().starts_with("SASL"))
        {
            security.read_sasl(reader, native)?;
        }
        Ok(security)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&format!("properties.{name}"))
    }

    fn read_sasl(
        &self,
        reader: &OptionReader<'_>,
        native: &mut BTreeMap<String, String>,
    ) -> Result<()> {
        let mechanism =
            self.get("sasl.mechanism").or(self.get("sasl.mechanisms")).unwrap_or("GSSAPI").trim();
        if !["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"].contains(&mechanism) {
            let place = self
                .0
                .span("properties.sasl.mechanism")
                .or(self.0.span("properties.security.protocol"));
            return Err(Diagnostic::unsupported(format!("SASL mechanism `{mechanism}`"))
                .at(place)
                .hint(
                    "Set 'properties.sasl.mechanism' to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.",
                ));
        }
        let key = "properties.sasl.jaas.config";
        for setting in ["username", "password"] {
            let native_name = format!("sasl.{setting}");
            match self.0.get(key).map(|jaas| jaas_setting(jaas, setting)) {
                Some(Some(value)) => _ = native.insert(native_name, value),
                Some(None) => return Err(reader.invalid(key, format!("has no {setting}=\"...\""))),
                None if native.contains_key(&native_name) => {}
                None => return Err(reader.missing(key)),
            }
        }
        Ok(())
    }

    /// Adds what the stores hold.
    pub fn load(&self, config: &mut ClientConfig) -> Result<()> {
        if let Some(pem) = self.store_as_pem("truststore")? {
            config.set("ssl.ca.pem", pem);
        }
        if let Some(pem) = self.store_as_pem("keystore")? {
            config.set("ssl.certificate.pem", &pem).set("ssl.key.pem", pem);
        }
        Ok(())
    }

    /// A store's first bytes tell its type, as in Java, where `JKS` also opens PKCS12.
    fn store_as_pem(&self, role: &str) -> Result<Option<String>> {
        let name = format!("ssl.{role}.location");
        let Some(path) = self.get(&name) else { return Ok(None) };
        let unusable = |problem: String| {
            Diagnostic::new(format!("cannot use the {role} `{path}`: {problem}"))
                .at(self.0.span(&format!("properties.{name}")))
        };
        let bytes = std::fs::read(path).map_err(|error| unusable(error.to_string()))?;
        let password = self.get(&format!("ssl.{role}.password"));
        let key_password = self.get("ssl.key.password").or(password).filter(|_| role == "keystore");
        let store = match bytes.first() {
            Some(0xfe) => jks::read(&bytes, password, key_password),
            Some(0x30) => read_pkcs12(&bytes, password.unwrap_or("")),
            _ => {
                return String::from_utf8(bytes)
                    .map(Some)
                    .map_err(|_| unusable("it is not JKS, PKCS12 or PEM".into()));
            }
        };
        let hint = format!("Check 'properties.ssl.{role}.password'.");
        let Store { trusted, identity } = store.map_err(|problem| unusable(problem).hint(hint))?;
        let certificates =
            |all: &[Vec<u8>]| all.iter().map(|der| pem("CERTIFICATE", der)).collect::<String>();
        match identity {
            Some((key, chain)) if role == "keystore" => {
                Ok(Some(certificates(&chain) + &pem("PRIVATE KEY", &key)))
            }
            None if role == "keystore" => Err(unusable("it holds no private key".into())),
            None if trusted.is_empty() => Err(unusable("it holds no certificate".into())),
            _ => Ok(Some(certificates(&trusted) + &certificates(&identity.unwrap_or_default().1))),
        }
    }
}

fn read_pkcs12(bytes: &[u8], password: &str) -> Result<Store, String> {
    let parsed = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Relaxed)
        .map_err(|error| format!("the password is wrong, or the file is damaged ({error})"))?;
    let mut store = Store::default();
    for (_, entry) in parsed.entries() {
        match entry {
            KeyStoreEntry::Certificate(certificate) => {
                store.trusted.push(certificate.as_der().to_vec())
            }
            KeyStoreEntry::PrivateKeyChain(chain) => {
                let certificates =
                    chain.certs().iter().map(|certificate| certificate.as_der().to_vec());
                store
                    .identity
                    .get_or_insert((chain.key().as_der().to_vec(), certificates.collect()));
            }
            KeyStoreEntry::Secret(_) => {}
        }
    }
    Ok(store)
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: String = der.chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

/// Java takes PEM that is indented or all on one line, and OpenSSL does not.
fn tidy_pem(text: &str) -> String {
    let lines = text.split("-----").enumerate().flat_map(|(index, piece)| match index % 2 {
        1 => vec![format!("-----{piece}-----\n")],
        _ => piece.split_whitespace().map(|line| format!("{line}\n")).collect(),
    });
    lines.collect()
}

/// The value of `name` in `SomeLoginModule required name="value" ...;`.
fn jaas_setting(jaas: &str, name: &str) -> Option<String> {
    let setting =
        Regex::new(r#"(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))"#)
            .ok()?;
    let found = setting.captures_iter(jaas).find(|found| &found[1] == name)?;
    let value = found.iter().skip(2).flatten().next()?.as_str();
    Some(Regex::new(r"\\(.)").ok()?.replace_all(value, "$1").into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jaas_values_may_be_quoted_either_way_and_hold_anything() {
        let jaas = r#"x.PlainLoginModule required password = "a \"username=b; \\" username='me';"#;
        assert_eq!(jaas_setting(jaas, "password").unwrap(), r#"a "username=b; \"#);
        assert_eq!(jaas_setting(jaas, "username").unwrap(), "me");
        assert_eq!(jaas_setting("M required username=bare;", "username").unwrap(), "bare");
        assert_eq!(jaas_setting("M required;", "username"), None);
    }
}
