//! Conversion of results. Nothing here evaluates R code.

use std::borrow::Cow;

use extendr_api::prelude::{GetSexp, List, Robj};
use extendr_ffi::{
    R_NaString, R_NamesSymbol, Rf_allocVector, Rf_mkCharLenCE, Rf_setAttrib, SET_STRING_ELT, SEXP, SEXPTYPE, cetype_t,
};
use rllvm_ir::Result;

pub trait ToR {
    fn to_r(self) -> Result<Robj>;
}

/// A character vector in which `None` is `NA`.
pub fn strings<S: AsRef<str>>(values: impl IntoIterator<Item = Option<S>>) -> Robj {
    let values: Vec<_> = values.into_iter().collect();
    // SAFETY: the `Robj` protects the vector, and each string is stored as soon as it is made.
    unsafe {
        let vector = Robj::from_sexp(Rf_allocVector(SEXPTYPE::STRSXP, values.len() as isize));
        for (index, value) in values.iter().enumerate() {
            let text = value.as_ref().map_or(R_NaString, |text| make_char(text.as_ref()));
            SET_STRING_ELT(vector.get(), index as isize, text);
        }
        vector
    }
}

/// An unprotected `CHARSXP`. R's strings cannot hold a NUL, so it is spelt as LLVM prints it.
pub fn make_char(text: &str) -> SEXP {
    let text = if text.contains('\0') { Cow::Owned(text.replace('\0', "\\00")) } else { text.into() };
    let length = i32::try_from(text.len()).expect("R's strings are limited to 2 GB");
    // SAFETY: the bytes are UTF-8 without a NUL, so R raises no error.
    unsafe { Rf_mkCharLenCE(text.as_ptr().cast(), length, cetype_t::CE_UTF8) }
}

/// `vector` with one name for each element.
pub fn with_names<S: AsRef<str>>(vector: Robj, names: impl IntoIterator<Item = S>) -> Robj {
    use extendr_api::Length;
    let names = strings(names.into_iter().map(Some));
    assert_eq!(names.len(), vector.len(), "one name for each element");
    // SAFETY: both are protected and of one length, so R raises no error.
    unsafe { Rf_setAttrib(vector.get(), R_NamesSymbol, names.get()) };
    vector
}

pub fn named_list<S: AsRef<str>>(fields: impl IntoIterator<Item = (S, Robj)>) -> Robj {
    let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    with_names(List::from_values(values).into(), names)
}

/// A list with an element for each item.
pub fn list_of<T>(items: impl IntoIterator<Item = T>, element: impl FnMut(T) -> Robj) -> Robj {
    List::from_values(items.into_iter().map(element).collect::<Vec<_>>()).into()
}

/// A character vector, or a single `NA` for `None`.
pub fn strings_or_na<S: AsRef<str>>(values: Option<impl IntoIterator<Item = S>>) -> Robj {
    values.map_or_else(|| strings([None::<&str>]), |values| strings(values.into_iter().map(Some)))
}

macro_rules! as_extendr_does {
    ($($type:ty),*) => {$(
        impl ToR for $type {
            fn to_r(self) -> Result<Robj> {
                Ok(self.into())
            }
        }
    )*};
}

as_extendr_does!((), bool, i32, f64, Robj, List);
as_extendr_does!(Vec<bool>, Vec<i32>, Vec<Option<i32>>, Vec<f64>, Vec<u8>);

/// A count, as an integer where it fits.
impl ToR for usize {
    fn to_r(self) -> Result<Robj> {
        i32::try_from(self).map_or_else(|_| (self as f64).to_r(), ToR::to_r)
    }
}

impl ToR for &str {
    fn to_r(self) -> Result<Robj> {
        Ok(strings([Some(self)]))
    }
}

impl ToR for String {
    fn to_r(self) -> Result<Robj> {
        self.as_str().to_r()
    }
}

impl ToR for Vec<String> {
    fn to_r(self) -> Result<Robj> {
        Ok(strings(self.into_iter().map(Some)))
    }
}

/// `None` is `NULL`.
impl<T: ToR> ToR for Option<T> {
    fn to_r(self) -> Result<Robj> {
        self.map_or_else(|| ().to_r(), ToR::to_r)
    }
}
