//! Reads Java's own key store format.

use sha1::{Digest, Sha1};

use super::security::Store;

const DIGEST_BYTES: usize = 20;

/// Checks the store if there is a `password`, and opens its key if there is a `key_password`.
pub fn read(
    bytes: &[u8],
    password: Option<&str>,
    key_password: Option<&str>,
) -> Result<Store, String> {
    let damaged = || "the file is damaged".to_owned();
    let (body, digest) = bytes.split_last_chunk::<DIGEST_BYTES>().ok_or_else(damaged)?;
    // The format salts its digest with this phrase.
    if password.is_some_and(|password| hash(password, &[b"Mighty Aphrodite", body]) != *digest) {
        return Err("the password is wrong, or the file is damaged".into());
    }
    let mut store = entries(Cursor(body)).ok_or_else(damaged)?;
    if let (Some((key, _)), Some(password)) = (&mut store.identity, key_password) {
        *key = decrypt(key, password).ok_or("the key's password is wrong")?;
    }
    Ok(store)
}

fn hash(password: &str, parts: &[&[u8]]) -> [u8; DIGEST_BYTES] {
    let password: Vec<u8> = password.encode_utf16().flat_map(u16::to_be_bytes).collect();
    parts.iter().fold(Sha1::new_with_prefix(password), Digest::chain_update).finalize().into()
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.0.split_off(..width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
    }

    /// Bytes that follow their length, which takes `width` bytes.
    fn sized(&mut self, width: usize) -> Option<&'a [u8]> {
        let len = self.number(width)?;
        self.0.split_off(..len)
    }

    fn certificate(&mut self) -> Option<Vec<u8>> {
        let _type_name = self.sized(2)?;
        self.sized(4).map(Vec::from)
    }

    /// The content of a DER element.
    fn element(&mut self) -> Option<&'a [u8]> {
        let _tag = self.number(1)?;
        match self.number(1)? {
            len @ ..0x80 => self.0.split_off(..len),
            long => self.sized(long - 0x80),
        }
    }
}

fn entries(mut cursor: Cursor<'_>) -> Option<Store> {
    const MAGIC_AND_VERSION: (usize, usize) = (0xfeed_feed, 2);
    const PRIVATE_KEY: usize = 1;
    if (cursor.number(4)?, cursor.number(4)?) != MAGIC_AND_VERSION {
        return None;
    }
    let mut store = Store::default();
    for _ in 0..cursor.number(4)? {
        let (kind, _alias, _created) = (cursor.number(4)?, cursor.sized(2)?, cursor.number(8)?);
        if kind == PRIVATE_KEY {
            let key = cursor.sized(4)?.to_vec();
            let chain =
                (0..cursor.number(4)?).map(|_| cursor.certificate()).collect::<Option<_>>()?;
            store.identity.get_or_insert((key, chain));
        } else {
            store.trusted.push(cursor.certificate()?);
        }
    }
    Some(store)
}

/// The key is masked with a chain of digests that starts from a salt, and followed by its own.
fn decrypt(protected: &[u8], password: &str) -> Option<Vec<u8>> {
    let mut info = Cursor(Cursor(protected).element()?);
    let _algorithm = info.element()?;
    let (salt, rest) = info.element()?.split_first_chunk::<DIGEST_BYTES>()?;
    let (masked, digest) = rest.split_last_chunk::<DIGEST_BYTES>()?;
    let mask =
        std::iter::successors(Some(*salt), |last| Some(hash(password, &[last]))).skip(1).flatten();
    let key: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
    (hash(password, &[&key]) == *digest).then_some(key)
}
