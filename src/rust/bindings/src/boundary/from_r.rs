//! Checked conversion of arguments. Each failure names the argument and says what it was.

use std::borrow::Cow;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use extendr_api::prelude::{Attributes, GetSexp, Length, Rinternals, Robj};
use extendr_ffi::{R_CHAR, R_NaString, SEXP, STRING_ELT, cetype_t};
use rllvm_ir::{Error, Result};

#[allow(improper_ctypes, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn Rf_getCharCE(text: SEXP) -> cetype_t;
    fn Rf_translateChar(text: SEXP) -> *const c_char;
    fn Rf_translateCharUTF8(text: SEXP) -> *const c_char;
}

type Translate = unsafe extern "C" fn(SEXP) -> *const c_char;

/// An argument of a binding, not yet converted.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub name: &'a str,
    pub object: &'a Robj,
}

pub trait FromR<'a>: Sized {
    fn from_r(arg: Arg<'a>) -> Result<Self>;
}

impl<'a> Arg<'a> {
    pub fn new(name: &'a str, object: &'a Robj) -> Self {
        Self { name, object }
    }

    pub fn get<T: FromR<'a>>(self) -> Result<T> {
        T::from_r(self)
    }

    pub fn sexp(self) -> SEXP {
        // SAFETY: the `Robj` protects the object for `'a`.
        unsafe { self.object.get() }
    }

    /// An element of a list that Rllvm's own R code made.
    pub fn field<T: for<'b> FromR<'b>>(self, name: &str) -> Result<T> {
        Arg::new(name, &self.element(name)).get()
    }

    /// An element of a list, or `NULL`.
    pub fn element(self, name: &str) -> Robj {
        use extendr_api::Conversions;
        let found = self.object.as_list().and_then(|list| Some(list.iter().find(|element| element.0 == name)?.1));
        found.unwrap_or_default()
    }

    /// Whether the numbers that R stores for it are not those that its user sees.
    pub fn is_coded(self) -> bool {
        self.object.inherits("factor") || self.object.inherits("integer64")
    }

    /// The error "`x` must be `wanted`, not ...".
    pub fn mismatch(self, wanted: &str) -> Error {
        Error::argument(format!("`{}` must be {wanted}, not {}.", self.name, self.describe()))
    }

    /// As [`Self::mismatch`] where a single number is wanted: if it is one, its value is at fault.
    pub fn wrong_number(self, wanted: &str) -> Error {
        let Ok(number) = self.get::<f64>() else { return self.mismatch(wanted) };
        Error::argument(format!("`{}` must be {wanted}, not {}.", self.name, number_text(number)))
    }

    fn describe(self) -> String {
        use extendr_api::{CanBeNA, Rtype, Types};
        let object = self.object;
        if let Some(class) = object.class().and_then(|mut classes| classes.next()) {
            return with_article(if class.is_na() { "NA" } else { class });
        }
        let kind = match object.rtype() {
            Rtype::Null => return "NULL".into(),
            Rtype::Logicals => "logical vector",
            Rtype::Integers => "integer vector",
            Rtype::Doubles => "double vector",
            Rtype::Strings => "character vector",
            Rtype::Raw => "raw vector",
            Rtype::List => "list",
            Rtype::Function | Rtype::Builtin | Rtype::Special => return "an R function".into(),
            _ => return "another kind of object".into(),
        };
        if object.is_na() {
            return "NA".into();
        }
        format!("{} of length {}", with_article(kind), object.len())
    }

    /// The strings of a character vector, without copying them.
    pub fn texts(self) -> Result<impl Iterator<Item = Cow<'a, str>>> {
        let strings = self.strings(declared_as_utf8).ok_or_else(|| self.mismatch("a character vector without NA"))?;
        Ok(strings.into_iter().map(rllvm_ir::ffi::to_text))
    }

    /// The bytes of each string, or `None` unless this is a character vector without `NA`.
    fn strings(self, translate: Translate) -> Option<Vec<&'a [u8]>> {
        let element = |index: usize| {
            // SAFETY: the index is within a character vector. R would raise an error if asked to
            // translate "bytes", and keeps a translation until `.Call` returns.
            unsafe {
                let text = STRING_ELT(self.sexp(), index as isize);
                let raw = matches!(Rf_getCharCE(text), cetype_t::CE_BYTES);
                let start = if raw { R_CHAR(text) } else { translate(text) };
                (text != R_NaString).then(|| CStr::from_ptr(start).to_bytes())
            }
        };
        self.object.is_string().then(|| (0..self.object.len()).map(element).collect())?
    }

    fn single<T>(self, values: Result<Vec<T>>, wanted: &str) -> Result<T> {
        let only = values.ok().and_then(|values| <[T; 1]>::try_from(values).ok());
        only.map(|[value]| value).ok_or_else(|| self.mismatch(wanted))
    }
}

/// With every digit that tells it from its neighbours, and R's names for what is not finite.
pub fn number_text(number: f64) -> String {
    if extendr_api::CanBeNA::is_na(&number) {
        return "NA".into();
    }
    format!("{number:?}").trim_end_matches(".0").replace("inf", "Inf")
}

/// "a Function", "an Instruction".
pub fn with_article(noun: &str) -> String {
    let vowel = noun.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']);
    format!("{} {noun}", if vowel { "an" } else { "a" })
}

impl<'a> FromR<'a> for Arg<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        Ok(arg)
    }
}

/// `NULL` is `None`.
impl<'a, T: FromR<'a>> FromR<'a> for Option<T> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        if arg.object.is_null() { Ok(None) } else { arg.get().map(Some) }
    }
}

impl FromR<'_> for bool {
    fn from_r(arg: Arg) -> Result<Self> {
        arg.object.as_bool().ok_or_else(|| arg.mismatch("TRUE or FALSE"))
    }
}

impl FromR<'_> for f64 {
    fn from_r(arg: Arg) -> Result<Self> {
        let number = arg.object.as_real().or(arg.object.as_integer().map(f64::from));
        number.filter(|_| !arg.is_coded()).ok_or_else(|| arg.mismatch("a single number"))
    }
}

impl FromR<'_> for i32 {
    fn from_r(arg: Arg) -> Result<Self> {
        let number = arg.get::<f64>().ok().filter(|&n| f64::from(n as i32) == n);
        number.map(|n| n as i32).ok_or_else(|| arg.wrong_number("a single whole number"))
    }
}

impl FromR<'_> for Vec<i32> {
    fn from_r(arg: Arg) -> Result<Self> {
        let integers = arg.object.is_integer().then(|| match arg.object.len() {
            0 => Vec::new(),
            _ => arg.object.as_integer_vector().unwrap_or_default(),
        });
        integers.ok_or_else(|| arg.mismatch("an integer vector"))
    }
}

/// Only declared Latin-1 is translated. In the C locale, R would spell out every byte above 127.
unsafe extern "C" fn declared_as_utf8(text: SEXP) -> *const c_char {
    // SAFETY: the caller passes a string.
    unsafe { if matches!(Rf_getCharCE(text), cetype_t::CE_LATIN1) { Rf_translateCharUTF8(text) } else { R_CHAR(text) } }
}

impl FromR<'_> for Vec<String> {
    fn from_r(arg: Arg) -> Result<Self> {
        Ok(arg.texts()?.map(Cow::into_owned).collect())
    }
}

impl FromR<'_> for String {
    fn from_r(arg: Arg) -> Result<Self> {
        arg.single(arg.get(), "a single string")
    }
}

/// Paths are in the native encoding. The R side expands `~`.
impl FromR<'_> for Vec<PathBuf> {
    fn from_r(arg: Arg) -> Result<Self> {
        let paths = arg.strings(Rf_translateChar).ok_or_else(|| arg.mismatch("file paths"))?;
        Ok(paths.into_iter().map(|path| OsStr::from_bytes(path).into()).collect())
    }
}

impl FromR<'_> for PathBuf {
    fn from_r(arg: Arg) -> Result<Self> {
        arg.single(arg.get(), "a single file path")
    }
}

impl<'a> FromR<'a> for &'a [u8] {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        if arg.object.is_raw() && arg.object.len() == 0 {
            // R's pointer to an empty vector is not fit to make a slice from.
            return Ok(&[]);
        }
        arg.object.as_raw_slice().ok_or_else(|| arg.mismatch("a raw vector"))
    }
}
