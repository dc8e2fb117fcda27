//! Flink's SQL types, and the one Arrow type that carries each.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::{self as arrow_types, DataType, FieldRef, Fields, TimeUnit};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SqlType {
    pub kind: TypeKind,
    pub nullable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of a bare `NULL`.
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Char(u32),
    Varchar(u32),
    Binary(u32),
    Varbinary(u32),
    /// Days since 1970.
    Date,
    /// Milliseconds since midnight.
    Time(u8),
    /// A wall-clock time, in the unit that [`TypeKind::ticks_per_second`] gives.
    Timestamp(u8),
    /// An instant, in the unit that [`TypeKind::ticks_per_second`] gives.
    TimestampLtz(u8),
    /// Months.
    IntervalYearMonth,
    /// Milliseconds.
    IntervalDayTime,
    Array(Arc<SqlType>),
    Map(Arc<SqlType>, Arc<SqlType>),
    /// Carried as a map from element to count.
    Multiset(Arc<SqlType>),
    Row(Arc<[Field]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: SqlType,
}

impl Field {
    pub fn new(name: impl Into<String>, ty: SqlType) -> Self {
        Self { name: name.into(), ty }
    }
}

impl TypeKind {
    pub const MAX_LENGTH: u32 = i32::MAX as u32;
    pub const STRING: Self = Self::Varchar(Self::MAX_LENGTH);
    pub const BYTES: Self = Self::Varbinary(Self::MAX_LENGTH);

    pub fn nullable(self) -> SqlType {
        SqlType { kind: self, nullable: true }
    }

    pub fn not_null(self) -> SqlType {
        SqlType { kind: self, nullable: false }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || matches!(self, Self::Decimal { .. })
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Char(_) | Self::Varchar(_))
    }

    pub fn is_binary(&self) -> bool {
        matches!(self, Self::Binary(_) | Self::Varbinary(_))
    }

    pub fn is_timestamp(&self) -> bool {
        matches!(self, Self::Timestamp(_) | Self::TimestampLtz(_))
    }

    pub fn is_nested(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Map(..) | Self::Multiset(_) | Self::Row(_))
    }

    /// The values that an integer type holds.
    pub fn integer_range(&self) -> Option<std::ops::RangeInclusive<i64>> {
        Some(match self {
            Self::TinyInt => i8::MIN.into()..=i8::MAX.into(),
            Self::SmallInt => i16::MIN.into()..=i16::MAX.into(),
            Self::Int => i32::MIN.into()..=i32::MAX.into(),
            Self::BigInt => i64::MIN..=i64::MAX,
            _ => return None,
        })
    }

    /// The unit of a timestamp of this precision: milliseconds up to 3, microseconds up to 6, and
    /// nanoseconds beyond.
    pub fn ticks_per_second(precision: u8) -> i64 {
        match precision {
            0..=3 => 1_000,
            4..=6 => 1_000_000,
            _ => 1_000_000_000,
        }
    }

    /// The key and value types of a map or multiset.
    pub fn map_entry(&self) -> Option<(SqlType, SqlType)> {
        match self {
            Self::Map(key, value) => Some(((**key).clone(), (**value).clone())),
            Self::Multiset(element) => Some(((**element).clone(), Self::Int.not_null())),
            _ => None,
        }
    }
}

impl SqlType {
    #[must_use]
    pub fn with_nullable(&self, nullable: bool) -> Self {
        Self { kind: self.kind.clone(), nullable }
    }

    /// Every Arrow field is nullable, so that arrays of types that differ only in `NOT NULL` mix.
    /// A map is a list of (key, value) structs: Arrow's own maps cannot hold Flink's NULL keys.
    pub fn arrow(&self) -> DataType {
        use TypeKind::*;
        match &self.kind {
            Null => DataType::Null,
            Boolean => DataType::Boolean,
            TinyInt => DataType::Int8,
            SmallInt => DataType::Int16,
            Int | IntervalYearMonth => DataType::Int32,
            BigInt | IntervalDayTime => DataType::Int64,
            Float => DataType::Float32,
            Double => DataType::Float64,
            Decimal { precision, scale } => DataType::Decimal128(*precision, *scale as i8),
            Char(_) | Varchar(_) => DataType::Utf8,
            Binary(_) | Varbinary(_) => DataType::Binary,
            Date => DataType::Date32,
            Time(_) => DataType::Time32(TimeUnit::Millisecond),
            Timestamp(precision) | TimestampLtz(precision) => {
                let unit = match TypeKind::ticks_per_second(*precision) {
                    1_000 => TimeUnit::Millisecond,
                    1_000_000 => TimeUnit::Microsecond,
                    _ => TimeUnit::Nanosecond,
                };
                DataType::Timestamp(unit, None)
            }
            Array(_) | Map(..) | Multiset(_) => {
                DataType::List(self.list_item().expect("a collection").arrow_item())
            }
            Row(fields) => DataType::Struct(Self::arrow_fields(fields)),
        }
    }

    /// What the Arrow list behind a collection holds: elements, or `ROW<key, value>` entries.
    pub fn list_item(&self) -> Option<SqlType> {
        if let TypeKind::Array(element) = &self.kind {
            return Some((**element).clone());
        }
        let (key, value) = self.kind.map_entry()?;
        Some(TypeKind::Row([Field::new("key", key), Field::new("value", value)].into()).not_null())
    }

    /// The field of an Arrow list whose items have this type.
    pub fn arrow_item(&self) -> FieldRef {
        Arc::new(arrow_types::Field::new_list_field(self.arrow(), true))
    }

    pub fn arrow_fields(fields: &[Field]) -> Fields {
        fields.iter().map(|f| arrow_types::Field::new(&f.name, f.ty.arrow(), true)).collect()
    }
}

impl fmt::Display for TypeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Boolean => f.write_str("BOOLEAN"),
            Self::TinyInt => f.write_str("TINYINT"),
            Self::SmallInt => f.write_str("SMALLINT"),
            Self::Int => f.write_str("INT"),
            Self::BigInt => f.write_str("BIGINT"),
            Self::Float => f.write_str("FLOAT"),
            Self::Double => f.write_str("DOUBLE"),
            Self::Decimal { precision, scale } => write!(f, "DECIMAL({precision}, {scale})"),
            Self::Char(length) => write!(f, "CHAR({length})"),
            Self::Varchar(Self::MAX_LENGTH) => f.write_str("STRING"),
            Self::Varchar(length) => write!(f, "VARCHAR({length})"),
            Self::Binary(length) => write!(f, "BINARY({length})"),
            Self::Varbinary(Self::MAX_LENGTH) => f.write_str("BYTES"),
            Self::Varbinary(length) => write!(f, "VARBINARY({length})"),
            Self::Date => f.write_str("DATE"),
            Self::Time(precision) => write!(f, "TIME({precision})"),
            Self::Timestamp(precision) => write!(f, "TIMESTAMP({precision})"),
            Self::TimestampLtz(precision) => write!(f, "TIMESTAMP_LTZ({precision})"),
            Self::IntervalYearMonth => f.write_str("INTERVAL MONTH"),
            Self::IntervalDayTime => f.write_str("INTERVAL SECOND(3)"),
            Self::Array(element) => write!(f, "ARRAY<{element}>"),
            Self::Map(key, value) => write!(f, "MAP<{key}, {value}>"),
            Self::Multiset(element) => write!(f, "MULTISET<{element}>"),
            Self::Row(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| format!("`{}` {}", field.name, field.ty)).collect();
                write!(f, "ROW<{}>", fields.join(", "))
            }
        }
    }
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, if self.nullable { "" } else { " NOT NULL" })
    }
}
