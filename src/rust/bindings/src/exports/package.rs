//! Reads the tables of R's `package_tables()`.

use extendr_api::Conversions;
use rllvm_analysis::package::Package;
use rllvm_analysis::r_code::{Namespace, ParsedFile};
use rllvm_ir::Result;

use crate::boundary::from_r::{Arg, FromR};

impl FromR<'_> for Package {
    fn from_r(tables: Arg) -> Result<Self> {
        let pairs = |name, first, second| {
            let table = tables.element(name);
            let column = |column| Arg::new(name, &table).field::<Vec<String>>(column);
            Result::Ok(column(first)?.into_iter().zip(column(second)?).collect())
        };
        Ok(Self {
            libraries: tables.field("libraries")?,
            fixes: pairs("fixes", "prefix", "suffix")?,
            listed: pairs("listed", "variable", "symbol")?,
            warnings: tables.field("warnings")?,
            is_serial: tables.field("is_serial")?,
            is_part_of_r: tables.field("is_part_of_r")?,
            ..Self::default()
        })
    }
}

impl FromR<'_> for Namespace {
    fn from_r(names: Arg) -> Result<Self> {
        Ok(Self {
            libraries: names.field("libraries")?,
            exported: names.field("exported")?,
            imported: names.field("imported")?,
            base: names.field("base")?,
            is_partial: names.field("is_partial")?,
        })
    }
}

impl FromR<'_> for Vec<ParsedFile> {
    fn from_r(files: Arg) -> Result<Self> {
        let file = |rows: Arg| {
            let (parents, lines): (Vec<i32>, Vec<i32>) = (rows.field("parent")?, rows.field("line")?);
            let texts = rows.element("text");
            // NA is negative.
            let parents = parents.into_iter().map(|row| u32::try_from(row).ok()?.checked_sub(1));
            let all = Arg::new("text", &texts).texts()?.zip(parents).zip(lines);
            let all = all.map(|((text, parent), line)| (text, parent, line.unsigned_abs()));
            Ok(ParsedFile::new(rows.field("file")?, all))
        };
        let list = files.object.as_list().ok_or_else(|| files.mismatch("a list"))?;
        list.values().map(|rows| file(Arg::new(files.name, &rows))).collect()
    }
}
