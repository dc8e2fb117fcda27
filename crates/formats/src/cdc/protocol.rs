//! The words in which the four envelopes differ.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Debezium,
    Canal,
    Maxwell,
    Ogg,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Insert,
    Update,
    Delete,
    /// A change of schema or a marker, which changes no row.
    Nothing,
}

impl Protocol {
    /// The member that names the operation.
    pub fn operation_member(self) -> &'static str {
        match self {
            Self::Debezium => "op",
            Self::Ogg => "op_type",
            Self::Canal | Self::Maxwell => "type",
        }
    }

    pub fn operation(self, word: &[u8]) -> Option<Operation> {
        use Protocol::*;
        Some(match (self, word) {
            (Debezium, b"c" | b"r")
            | (Ogg, b"I")
            | (Canal, b"INSERT")
            | (Maxwell, b"insert" | b"bootstrap-insert") => Operation::Insert,
            (Debezium, b"u") | (Ogg, b"U") | (Canal, b"UPDATE") | (Maxwell, b"update") => {
                Operation::Update
            }
            (Debezium, b"d") | (Ogg, b"D") | (Canal, b"DELETE") | (Maxwell, b"delete") => {
                Operation::Delete
            }
            (Canal, b"CREATE" | b"ALTER" | b"QUERY" | b"CINDEX" | b"DINDEX")
            | (Maxwell, b"bootstrap-start" | b"bootstrap-complete") => Operation::Nothing,
            _ => return None,
        })
    }

    /// What is written ahead of a row and behind it.
    pub fn wrapping(self, adds: bool) -> [&'static str; 2] {
        match (self, adds) {
            (Self::Debezium, true) => [r#"{"before":null,"after":"#, r#","op":"c"}"#],
            (Self::Debezium, false) => [r#"{"before":"#, r#","after":null,"op":"d"}"#],
            (Self::Ogg, true) => [r#"{"before":null,"after":"#, r#","op_type":"I"}"#],
            (Self::Ogg, false) => [r#"{"before":"#, r#","after":null,"op_type":"D"}"#],
            (Self::Canal, true) => [r#"{"data":["#, r#"],"type":"INSERT"}"#],
            (Self::Canal, false) => [r#"{"data":["#, r#"],"type":"DELETE"}"#],
            (Self::Maxwell, true) => [r#"{"data":"#, r#","type":"insert"}"#],
            (Self::Maxwell, false) => [r#"{"data":"#, r#","type":"delete"}"#],
        }
    }
}
