//! The table of C++ types that Rcpp and cpp11 convert.

const TABLE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/cxx/classes.tsv"));

/// What a conversion does, in the words of the API table. `None` where that is not known.
pub(super) struct Class {
    pub result: Option<&'static str>,
    pub argument: Option<&'static str>,
    /// Its conversions are followed, and the words only add to what their code shows.
    pub is_followed: bool,
}

impl Class {
    /// The types of its R object, as a row lists them.
    pub fn types(&self) -> Option<&'static str> {
        self.result?.split(' ').find_map(|word| word.strip_prefix("type="))
    }
}

/// `name` is as `first_argument` gives it. A row that names a bare template stands for all its instances.
pub(super) fn look_up(library: &str, name: &str) -> Option<Class> {
    let template = name.split('<').next()?;
    TABLE.lines().find_map(|line| {
        let [own, names, result, argument] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let known = |words: &'static str| (words != "?").then_some(words);
        let (argument, is_followed) = argument.strip_suffix(" followed").map_or((argument, false), |own| (own, true));
        (own == library && names.split("; ").any(|listed| listed == name || listed == template)).then(|| Class {
            result: known(result),
            argument: known(argument),
            is_followed,
        })
    })
}

/// The type with which a list of template arguments starts. Of its own arguments only the first is kept, at each
/// level, since the others choose allocators and the like.
pub(super) fn first_argument(list: &str) -> Option<String> {
    let mut name = String::new();
    // For each open bracket, whether its first argument is over.
    let mut open: Vec<bool> = Vec::new();
    for letter in list.chars() {
        match (letter, open.last_mut()) {
            (',' | '>', None) => {
                let name = name.replace("std::__cxx11::", "std::").replace("std::__1::", "std::").replace(" >", ">");
                let name = name.trim_end().trim_end_matches('&').trim_end_matches(" const");
                // A class nested in a template is not that template.
                return (!name.contains(">::")).then(|| name.to_owned());
            }
            (',', Some(is_over)) => *is_over = true,
            ('>', _) => drop(open.pop()),
            _ => {}
        }
        name.extend((!open.contains(&true)).then_some(letter));
        open.extend((letter == '<').then_some(false));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Api;

    #[test]
    fn a_type_loses_what_does_not_decide_its_conversion() {
        let text = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>";
        let list = format!("std::vector<{text}, std::allocator<{text}>> const&, void>(int)");
        assert_eq!(first_argument(&list).unwrap(), "std::vector<std::basic_string<char>>");
        assert_eq!(first_argument("char const*>()").unwrap(), "char const*");
        assert_eq!(first_argument("Rcpp::Vector<14, Rcpp::PreserveStorage>::NameProxy>()"), None);
    }

    #[test]
    fn every_row_parses() {
        for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
            let columns: Vec<&str> = line.split('\t').collect();
            let class = look_up(columns[0], columns[1].split("; ").next().unwrap()).unwrap();
            let row = format!("f\t-\theld {}\tsexp {}", class.result.unwrap_or("-"), class.argument.unwrap_or("-"));
            assert_eq!(Api::default().add_rows(&row), Ok(()), "{line}");
        }
    }
}
