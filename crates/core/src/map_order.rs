//! Flink keeps a map in a Java hash table, and shows its entries in that table's order.

/// Where a table of `entries` entries puts a key with this hash code.
pub fn bucket(hash: u32, entries: usize) -> usize {
    const ROOM_AT_FIRST: usize = 12;
    presized_bucket(hash, entries.max(ROOM_AT_FIRST))
}

/// The same for a table that was made with room for just `entries`.
pub fn presized_bucket(hash: u32, entries: usize) -> usize {
    (hash ^ hash >> 16) as usize % (entries * 4).div_ceil(3).next_power_of_two()
}

/// The hash code of Flink's own strings: MurmurHash3, but with a round for each byte of the tail.
pub fn string_hash(text: &[u8]) -> u32 {
    let (words, tail) = text.as_chunks();
    let words = words.iter().map(|word| u32::from_le_bytes(*word));
    let mix = |hash: u32, word: u32| {
        let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    };
    let hash = words.chain(tail.iter().map(|byte| byte.cast_signed() as u32)).fold(42, mix)
        ^ text.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

/// The hash code of Java's strings.
pub fn java_string_hash(text: &str) -> u32 {
    text.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
