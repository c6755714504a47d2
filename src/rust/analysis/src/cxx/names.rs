//! Reads demangled names, and spells them as users write them.

use super::classes::first_argument;
use crate::program::{FunctionId, Program};

/// Rcpp's number for a type of vector, and how the names of its classes start.
const VECTORS: [(u8, &str); 8] = [
    (10, "Logical"),
    (13, "Integer"),
    (14, "Numeric"),
    (15, "Complex"),
    (16, "Character"),
    (19, "Generic"),
    (20, "Expression"),
    (24, "Raw"),
];

/// Each is applied to what those before it have left.
const SPELLINGS: [(&str, &str); 16] = [
    ("std::__cxx11::", "std::"),
    ("std::__1::", "std::"),
    ("std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"),
    ("GenericVector", "List"),
    ("Rcpp::DataFrame_Impl<Rcpp::PreserveStorage>", "DataFrame"),
    ("Rcpp::RObject_Impl<Rcpp::PreserveStorage>", "RObject"),
    ("Rcpp::Function_Impl<Rcpp::PreserveStorage>", "Function"),
    ("Rcpp::Environment_Impl<Rcpp::PreserveStorage>", "Environment"),
    ("Rcpp::S4_Impl<Rcpp::PreserveStorage>", "S4"),
    ("Rcpp::Language_Impl<Rcpp::PreserveStorage>", "Language"),
    ("r_vector<double>", "doubles"),
    ("r_vector<int>", "integers"),
    ("r_vector<cpp11::r_bool>", "logicals"),
    ("r_vector<cpp11::r_string>", "strings"),
    ("r_vector<unsigned char>", "raws"),
    ("r_vector<SEXPREC*>", "list"),
];
/// How many of them only hide which C++ library is in use.
const STANDARD_SPELLINGS: usize = 3;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Name {
    /// Without a result type or template arguments. A conversion is `operator T`.
    pub path: String,
    /// The first argument of the first template in it.
    pub argument: Option<String>,
    pub parameters: String,
}

/// The names of a program's library functions and declarations.
pub(super) struct Names {
    all: Vec<Name>,
    unknown: Name,
}

impl Names {
    pub fn new(program: &Program) -> Self {
        let name = |id: FunctionId| match &program.functions[id] {
            function if function.is_defined() && !program.is_library(id) => Name::default(),
            function => Name::new(&function.source_name),
        };
        Self { all: (0..program.functions.len()).map(name).collect(), unknown: Name::default() }
    }

    pub fn of(&self, id: FunctionId) -> &Name {
        self.all.get(id).unwrap_or(&self.unknown)
    }

    /// Shortens the names that reports show.
    pub fn respell(&self, program: &mut Program) {
        for id in (0..self.all.len()).filter(|id| program.functions[*id].name.starts_with("_Z")).collect::<Vec<_>>() {
            let spell = if program.is_wrapper_code(id) { label } else { spelt };
            program.functions[id].source_name = spell(&program.functions[id].source_name);
        }
    }
}

impl Name {
    pub fn new(demangled: &str) -> Self {
        let text = replaced(demangled.to_owned(), &SPELLINGS[..STANDARD_SPELLINGS]);
        let (mut name, mut rest) = (Self::default(), text.as_str());
        while let Some(letter) = rest.chars().next() {
            let starts_word = name.path.is_empty() || name.path.ends_with(':');
            let length = match letter {
                'o' if starts_word && rest.starts_with("operator ") => {
                    name.path.push_str("operator T");
                    name.parameters.clear();
                    break;
                }
                'o' if starts_word && rest.starts_with("operator") => {
                    let symbol = &rest["operator".len()..];
                    let length = "operator".len() + operator_length(symbol);
                    name.path.push_str(&rest[..length]);
                    length + usize::from(rest[length..].starts_with(" <"))
                }
                '<' | '(' | '[' => {
                    let length = group_length(rest);
                    match letter {
                        '<' if name.argument.is_none() => name.argument = first_argument(&rest[1..]),
                        '(' => name.parameters = rest[1..length].strip_suffix(')').unwrap_or_default().to_owned(),
                        _ => {}
                    }
                    length
                }
                // The linker's suffix.
                ' ' if rest.starts_with(" (.") => break,
                ' ' => match [" const", " &&", " &"].into_iter().find(|qualifier| rest.starts_with(qualifier)) {
                    Some(qualifier) => qualifier.len(),
                    None => {
                        // All before it was the type of the result.
                        name = Self::default();
                        1
                    }
                },
                _ => {
                    name.path.push(letter);
                    letter.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        name
    }

    /// A pattern is a path, which may hold one `<argument>` and end in `(parameters)`. `%` stands for any text.
    pub fn matches(&self, pattern: &str) -> bool {
        if self.path.as_bytes().first() != pattern.as_bytes().first() {
            return false;
        }
        let listed = pattern.strip_suffix(')').and_then(|pattern| pattern.rsplit_once('('));
        let (path, parameters) = listed.unwrap_or((pattern, "%"));
        let fits_path = match path.split_once('<').and_then(|(start, rest)| Some((start, rest.split_once('>')?))) {
            Some((start, (argument, end))) => {
                self.argument.as_deref() == Some(argument) && self.path.strip_prefix(start) == Some(end)
            }
            None => fits(&self.path, path),
        };
        fits_path && fits(&self.parameters, parameters)
    }

    pub fn parameter_count(&self) -> usize {
        let (mut count, mut rest) = (usize::from(!self.parameters.is_empty()), self.parameters.as_str());
        while let Some(at) = rest.find([',', '<', '(']) {
            let is_comma = rest[at..].starts_with(',');
            count += usize::from(is_comma);
            rest = &rest[at + if is_comma { 1 } else { group_length(&rest[at..]) }..];
        }
        count
    }
}

fn fits(text: &str, pattern: &str) -> bool {
    match pattern.split_once('%') {
        Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => text == pattern,
    }
}

/// Of the symbol that follows the word `operator`.
fn operator_length(text: &str) -> usize {
    // Template arguments may follow without a space.
    let known = ["()", "[]", "<<=", ">>=", "<<", ">>", "<=", ">=", "->", "<", ">"];
    let bracketed = known.into_iter().find(|symbol| text.starts_with(symbol)).map(str::len);
    bracketed.unwrap_or_else(|| text.find(['(', '<', '[']).unwrap_or(text.len()))
}

/// Up to and with the bracket that closes the one with which `text` starts. In parentheses, `<` may be an operator.
fn group_length(text: &str) -> usize {
    let (mut round, mut angle) = (0_i32, 0_i32);
    let is_end = |letter| {
        match letter {
            b'(' | b'[' => round += 1,
            b')' | b']' => round -= 1,
            b'<' if round == 0 => angle += 1,
            b'>' if round == 0 => angle -= 1,
            _ => {}
        }
        round == 0 && angle == 0
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

fn replaced(text: String, spellings: &[(&str, &str)]) -> String {
    spellings
        .iter()
        .fold(text, |text, (long, short)| if text.contains(long) { text.replace(long, short) } else { text })
}

/// With `NumericVector` for `Rcpp::Vector<14, Rcpp::PreserveStorage>`, and so on.
pub(super) fn spelt(demangled: &str) -> String {
    let mut text = demangled.replace("[abi:cxx11]", "");
    for class in ["Vector", "Matrix"].into_iter().filter(|_| demangled.contains("Rcpp::PreserveStorage")) {
        for (code, start) in VECTORS {
            text = text.replace(&format!("Rcpp::{class}<{code}, Rcpp::PreserveStorage>"), &format!("{start}{class}"));
        }
    }
    replaced(text, &SPELLINGS)
}

/// What a message calls a library function, such as `List::create`. A constructor is called after its class.
pub(super) fn label(demangled: &str) -> String {
    let path = Name::new(&spelt(demangled)).path;
    let own = Name::new(demangled).path;
    if own.ends_with("::operator T") {
        return "as".to_owned();
    }
    let mut scopes = own.rsplit("::");
    let is_constructor = scopes.next() == scopes.next();
    path.rsplit_once("::").filter(|_| is_constructor).map_or(path.as_str(), |parts| parts.0).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "Rcpp::Vector<19, Rcpp::PreserveStorage>";

    #[test]
    fn a_name_loses_its_result_and_its_templates() {
        let name = Name::new(&format!("{LIST}& {LIST}::operator=<std::pair<int, char>>(std::pair<int, char>, int)"));
        assert_eq!((name.path.as_str(), name.parameter_count()), ("Rcpp::Vector::operator=", 2));
        assert!(name.matches("Rcpp::Vector<19>::operator=(std::pair%)"));
        assert!(!name.matches("Rcpp::Vector<14>::operator="));
        assert!(Name::new("cpp11::$_0::insert(SEXPREC*) (.12)").matches("cpp11::%::insert(SEXPREC*)"));
        assert_eq!(Name::new("f<(1 > 2)>(int) const::'lambda'()::operator()() const").path, "f::'lambda'::operator()");
    }

    #[test]
    fn classes_are_spelt_as_users_write_them() {
        assert_eq!(spelt(&format!("f({LIST} const&, cpp11::r_vector<double>)")), "f(List const&, cpp11::doubles)");
        assert_eq!(label(&format!("{LIST} {LIST}::create<int>(int const&)")), "List::create");
        assert_eq!(label("Rcpp::Matrix<14, Rcpp::PreserveStorage>::Matrix(int const&)"), "NumericMatrix");
    }
}
