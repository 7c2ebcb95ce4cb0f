//! Date patterns, such as `MMM d, y`. <https://unicode.org/reports/tr35/tr35-dates.html#Date_Field_Symbol_Table>

/// A run of one letter.
#[derive(Clone, Copy)]
pub struct Field {
    pub symbol: char,
    pub width: usize,
}

#[derive(Clone)]
pub enum Item {
    Field(Field),
    Literal(char),
}

#[derive(Clone, Default)]
pub struct Pattern(pub Vec<Item>);

impl Field {
    /// The type of its part, which is also the name of the option that asks for it.
    pub fn kind(self) -> &'static str {
        match self.symbol {
            'G' => "era",
            'y' | 'Y' | 'u' | 'r' => "year",
            'M' | 'L' => "month",
            'd' => "day",
            'E' | 'e' | 'c' => "weekday",
            'a' | 'b' | 'B' => "dayPeriod",
            'h' | 'H' | 'k' | 'K' => "hour",
            'm' => "minute",
            's' => "second",
            'S' => "fractionalSecond",
            'z' | 'v' | 'O' => "timeZoneName",
            _ => "unknown",
        }
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Pattern {
        let (mut items, mut is_quoted, mut previous) = (Vec::new(), false, ' ');
        for character in text.chars() {
            match items.last_mut() {
                _ if character == '\'' => {
                    items.extend((previous == '\'').then_some(Item::Literal('\'')));
                    is_quoted = !is_quoted;
                }
                _ if is_quoted || !character.is_ascii_alphabetic() => items.push(Item::Literal(character)),
                Some(Item::Field(field)) if field.symbol == character => field.width += 1,
                _ => items.push(Item::Field(Field { symbol: character, width: 1 })),
            }
            previous = if previous == '\'' && character == '\'' { ' ' } else { character };
        }
        Pattern(items)
    }

    /// Puts patterns in the places of `{0}` and `{1}`.
    pub fn glue(glue: &str, patterns: [&Pattern; 2]) -> Pattern {
        let mut items = Vec::new();
        for (index, piece) in glue.split(['{', '}']).enumerate() {
            match index % 2 {
                0 => items.extend(Pattern::parse(piece).0),
                _ => items.extend_from_slice(&patterns[usize::from(piece == "1")].0),
            }
        }
        Pattern(items)
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.0.iter().filter_map(|item| if let Item::Field(field) = item { Some(*field) } else { None })
    }

    pub fn find(&self, kind: &str) -> Option<Field> {
        self.fields().find(|field| field.kind() == kind)
    }

    pub fn adjust(&mut self, kind: &str, change: impl Fn(&mut Field)) {
        for item in &mut self.0 {
            if let Item::Field(field) = item
                && field.kind() == kind
            {
                change(field);
            }
        }
    }

    /// Adds items behind the field of this kind, or else at the end.
    pub fn insert_after(&mut self, kind: &str, items: impl IntoIterator<Item = Item>) {
        let index = self.0.iter().position(|item| matches!(item, Item::Field(field) if field.kind() == kind));
        let index = index.map_or(self.0.len(), |index| index + 1);
        self.0.splice(index..index, items);
    }
}
