# Random C routines that are safe to run on any argument.
#
# Variables come in tiers, and a list holds only objects of the tier below, so that no cycle can form: `r` holds `a` and
# `b`, which hold `u` and `v`, which start as the arguments or as new vectors. `s` is text and `d` is two extents.
# In a template, <name> stands for a choice from the rule of that name, and <Name> for one choice used throughout.
# @ stands for what the function returns.
routine_grammar <- list(
  leaf = c("u", "v"),
  list = c("a", "b"),
  any = c("u", "v", "a", "b", "r"),
  result = c("u", "v", "a", "r", "s", "allocVector(<type>, <size>)", rep("all(u, v, a, b, r, s, <size>)", 5)),
  index = c("0", "1", "0", "1", "2", "k", "i"),
  word = c('"p"', '"q"', '"w"'),
  type = c("INTSXP", "REALSXP", "STRSXP", "LGLSXP", "VECSXP", "t", "(<test> ? INTSXP : RAWSXP)"),
  size = c("0", "1", "2", "2", "3", "4", "n", "n + 1", "2 * n", "k", "i", "length(<any>)", "length(s)", "nrows(<leaf>)",
           "ncols(<leaf>)", "INTEGER(d)[0]", "box.count", "counter", "asLogical(size)", "n / 2", "(n > k ? n : k)",
           "(n - k) * (n - k)", "sizes[<index> % 3]", "<either>size_of(<leaf>)", "INTEGER(size)[0]", "flag + 1"),
  test = c("k", "!k", "n > 1", "n == 2", "i == 1", "flag", "!flag", "isReal(<leaf>)", "isNull(<leaf>)",
           "isInteger(<leaf>)", "TYPEOF(<leaf>) == t", "length(<any>) == 2", "isMatrix(<leaf>)", "u == v", "a != b",
           "isString(<leaf>)", "getAttrib(<any>, <attribute>) == R_NilValue", "(unsigned) (n - 1) < 2", "(n & 1)",
           "(k && n < 3)", "(flag || isNewList(<leaf>))", "counter > 1", "n > length(<leaf>)", "n - k == 1",
           "sizes[1] == n", "isNumeric(<leaf>)", "<either>is_text(<leaf>)", "<either>size_of(<leaf>) > n",
           "w > 1.5", "w * i < 2", "!(w <= n)", "w != w", "(int) w == n", "wide == (int) wide", "(int) wide < 0",
           "tiny < 200", "bits.high < 0", "<either>is_large(w)", "<either>spend(load) > 1"),
  attribute = c("R_NamesSymbol", "R_ClassSymbol", "R_DimSymbol", 'install("other")'),
  scalar = c("ScalarReal(1)", "ScalarInteger(n)", "mkString(<word>)"),
  new_leaf = c("<scalar>", "allocVector(<type>, <size>)", "allocVector(<type>, 2)",
               "allocMatrix(REALSXP, <size>, <size>)", "x", "y"),
  next_leaf = c(
    "<new_leaf>", "<leaf>", "R_NilValue", "duplicate(<leaf>)", "shallow_duplicate(<leaf>)",
    "coerceVector(<leaf>, <type>)", "lengthgets(<leaf>, <size>)", "allocVector(TYPEOF(<leaf>), <size>)",
    "duplicate(getAttrib(<any>, <attribute>))", "getAttrib(<any>, R_NamesSymbol)", "<test> ? u : v",
    "element(<list>, <index>)", "element(<leaf>, <index>)", "<either>same(<leaf>)", "<either>make(<type>, <size>)",
    "deepest(<leaf>, n)", "element(element(r, <index>), <index>)"
  ),
  new_list = c("allocVector(VECSXP, 2)", "allocVector(VECSXP, 3)", "allocVector(VECSXP, <size>)",
               "mkNamed(VECSXP, fields)", "<either>pair(<leaf>, <leaf>)"),
  next_list = c("<new_list>", "<list>", "duplicate(<list>)", "shallow_duplicate(<list>)", "lengthgets(<list>, <size>)",
                "coerceVector(<list>, VECSXP)", "<test> ? a : b", "element(r, <index>)", "<either>same(<list>)",
                "element(KEEP(duplicate(r)), <index>)"),
  either = c("small_", "large_"),
  step = c(
    "<leaf> = KEEP(<next_leaf>);", "<leaf> = KEEP(<next_leaf>);", "<list> = KEEP(<next_list>);",
    "PUT(<list>, <index>, <leaf>);", "PUT(<list>, <index>, <leaf>);", "PUT(<any>, <index>, <scalar>);",
    "PUT(r, <index>, <list>);", "<either>put(<list>, <index>, <leaf>);", "r = KEEP(shallow_duplicate(r));",
    "SET(<any>, R_NamesSymbol, s);", "SET(<any>, R_ClassSymbol, <class>);", "SET(<any>, <attribute>, R_NilValue);",
    "if (length(<Any>) == 2) namesgets(<Any>, s);", "if (!isNull(<Any>)) classgets(<Any>, KEEP(<class>));",
    "if (length(<Any>) == 2) SET(<Any>, R_DimSymbol, d);", "SET(<Any>, R_DimSymbol, ScalarInteger(length(<Any>)));",
    "if (length(<Any>) == length(<Leaf>)) SET(<Any>, R_NamesSymbol, getAttrib(<Leaf>, R_NamesSymbol));",
    "if (!isNull(<Any>)) copyMostAttrib(<leaf>, <Any>);", "<either>classify(<any>, <word>);",
    "if (<Index> < length(s)) SET_STRING_ELT(s, <Index>, mkChar(<word>));", "s = KEEP(labels(<size>));",
    "if (isString(<Leaf>) && length(<Leaf>) > 0) SET_STRING_ELT(<Leaf>, 0, mkChar(<word>));",
    "{ int *p = INTEGER(d), first = p[0]; p[0] = p[1]; p[1] = first; }",
    "if (isReal(<Leaf>) && length(<Leaf>) > 0) <write_real>",
    "if (TYPEOF(<Leaf>) == INTSXP && length(<Leaf>) > 0) INTEGER(<Leaf>)[0] = 3;",
    "{ SEXP *p = <test> ? &u : &v; *p = KEEP(<new_leaf>); }", "<either>replace(&<Leaf>); KEEP(<Leaf>);",
    "box.value = <leaf>;", "<leaf> = box.value;", "<either>fill(&box, <leaf>);", "other = box;", "box = other;",
    "kept = <leaf>;", "<leaf> = kept;", "<either>classify_kept();", "counter = <size>;", "<either>count();",
    "flag = <test>;", "flag = 1;", "t = <type>;", "n = <size>;", "box.count = <size>;",
    "sizes[<index> % 3] = <size>;", "memset(sizes, 0, sizeof(int));", "<either>grow(sizes + <index> % 3);",
    "if (n < 5) n++;", "if (n > 0) n--;", "if (n < 5) <either>grow(&n);", "flag = !flag;", "INTEGER(size)[0] = 1;",
    "shelf[<index> % 2] = <leaf>;", "<leaf> = shelf[<index> % 2];", "{ SEXP first = u; u = v; v = first; }",
    "(<test> ? small_classify : large_classify)(<any>, <word>);", "hook();", "<either>demand_real(<leaf>, <test>);",
    "if (<test>) RETURN(@);", 'if (<test>) error("refused");', "if (k) (void) REAL(<leaf>);",
    "w = <real>;", "w = <real>;", "wide = (unsigned) (n - 2);", "wide += 1500000000L * n;", "tiny += n;",
    "bits.high = n;", "load.count = <size>;", "flag = <either>spend(load) == load.count;",
    "each(<either>mark, <any>, n);", "<either>mark_if(<any>, <mode>);", "<either>mark_if(<any>, <mode>);"
  ),
  real = c("w * 0.5", "w + n", "-w", "R_NaN", "<size>"),
  mode = c("0", "1", "2", "k", "n", "flag"),
  class = c("mkString(<word>)", "s"),
  write_real = c("REAL(<Leaf>)[0] = 7;", "memset(REAL(<Leaf>), 0, sizeof(double));", "<either>bump(REAL(<Leaf>));"),
  statement = c(
    rep("<step>", 12), "if (<test>) { <statement> <step> }", "if (<test>) { <step> } else { <statement> }",
    "for (int i = 0; i < <rounds>; i++) { <statement> <step> }",
    "{ int i = <rounds>; do { if (<test>) continue; <step> <step> } while (i-- > 0); }",
    "for (int i = 0; i < <rounds>; i++) { <step> if (<test>) break; <step> }",
    "switch (TYPEOF(<leaf>)) { case INTSXP: <step> case REALSXP: <step> break; default: <step> }"
  ),
  rounds = c("2", "3", "k", "asInteger(size)"),
  guard = c("", "", "", 'if (!isReal(x)) error("refused");', "(void) INTEGER(y);",
            'if (!isString(x) && !isNewList(x)) error("refused");'),
  ending = c("", "", "", "if (<test>) RETURN(<result>);")
)

expand_template <- function(text, chosen = new.env()) {
  found <- gregexpr("<[A-Za-z_]+>", text)
  expand <- function(rule) {
    if (rule == tolower(rule)) {
      return(expand_template(sample(routine_grammar[[rule]], 1), if (rule == "step") new.env() else chosen))
    }
    if (is.null(chosen[[rule]])) chosen[[rule]] <- expand(tolower(rule))
    chosen[[rule]]
  }
  regmatches(text, found) <- list(vapply(gsub("[<>]", "", regmatches(text, found)[[1]]), expand, ""))
  text
}

# Each of these comes small, to be interpreted in place, and large, to be summarised.
sized_helpers <- c(
  "SEXP @same(SEXP x) { PAD return x; }",
  "SEXP @make(SEXPTYPE t, int n) { PAD return allocVector(t, n); }",
  "SEXP @pair(SEXP u, SEXP v) { PAD SEXP a = mkNamed(VECSXP, fields); PUT(a, 0, u); PUT(a, 1, v); return a; }",
  "void @put(SEXP a, int i, SEXP u) { PAD PUT(a, i, u); }",
  "void @classify(SEXP x, const char *name) { PAD SET(x, R_ClassSymbol, mkString(name)); }",
  'void @classify_kept(void) { PAD SET(kept, R_ClassSymbol, mkString("kept")); }',
  "void @replace(SEXP *x) { PAD *x = allocVector(RAWSXP, 3); }",
  "void @fill(struct box *box, SEXP x) { PAD box->value = x; box->count = 3; }",
  "void @count(void) { PAD counter++; }",
  "void @grow(int *n) { PAD ++*n; }",
  "int @size_of(SEXP x) { PAD return isMatrix(x) ? ncols(x) : length(x); }",
  "int @is_text(SEXP x) { PAD return TYPEOF(x) == STRSXP; }",
  "void @demand_real(SEXP x, int strict) { PAD if (strict) (void) REAL(x); }",
  "int @is_large(double w) { PAD return w * 2 > 3; }",
  "int @spend(struct load load) { PAD return ++load.count; }",
  'void @mark(SEXP x) { PAD SET(x, R_ClassSymbol, mkString("marked")); }',
  "void @mark_if(SEXP x, int mode) { PAD if (mode == 1) small_mark(x); }",
  "void @bump(double *x) { PAD *x += 1; }"
)

routine_prelude <- c(
  "#include <string.h>",
  "#include <Rinternals.h>",
  "#define TEN(x) x x x x x x x x x x",
  "#define LARGE volatile int pad = 0; TEN(TEN(pad = pad + pad + pad + pad;))",
  "#define KEEP(x) ({ SEXP made = PROTECT(x); held++; made; })",
  "#define RETURN(x) { SEXP result = x; UNPROTECT(held); return result; }",
  "#define PUT(x, i, value) if (TYPEOF(x) == VECSXP && i < length(x)) SET_VECTOR_ELT(x, i, value); else (void) 0",
  "#define SET(x, name, value) if (!isNull(x)) setAttrib(x, name, value); else (void) 0",
  "#define LOCALS int held = 0, i = 0, flag = 0; SEXPTYPE t = REALSXP; struct box box = {u, 1}, other = {v, 2}; \\",
  "  int sizes[] = {1, 2, n}; SEXP shelf[] = {u, v}; double w = n; long wide = n; unsigned char tiny = 254; \\",
  "  struct { int low : 1, high : 2; } bits = {0, 1}; struct load load = {1};",
  "struct load { int count; double rest[3]; };",
  "struct box { SEXP value; int count; };",
  'static const char *fields[] = {"first", "second", ""};',
  "static SEXP kept; static int counter;",
  "static SEXP element(SEXP x, int i) { return TYPEOF(x) == VECSXP && i < length(x) ? VECTOR_ELT(x, i) : R_NilValue; }",
  "static SEXP all(SEXP u, SEXP v, SEXP a, SEXP b, SEXP r, SEXP s, int n) {",
  "  SEXP parts[] = {u, v, a, b, r, s}, all = PROTECT(allocVector(VECSXP, 7));",
  "  for (int i = 0; i < 6; i++) SET_VECTOR_ELT(all, i, parts[i]);",
  "  SET_VECTOR_ELT(all, 6, allocVector(RAWSXP, n)); UNPROTECT(1); return all; }",
  "static void each(void (*action)(SEXP), SEXP x, int n) { while (n-- > 0) action(x); }",
  "static SEXP deepest(SEXP x, int n) { return n > 0 ? deepest(x, n - 1) : x; }",
  "static SEXP labels(int n) { SEXP s = PROTECT(allocVector(STRSXP, n));",
  "  for (int i = 0; i < n && i < 2; i++) SET_STRING_ELT(s, i, mkChar(fields[i])); UNPROTECT(1); return s; }",
  paste("static", sub("PAD", "", sub("@", "small_", sized_helpers))),
  paste("static __attribute__((noinline))", sub("PAD", "LARGE", sub("@", "large_", sized_helpers))),
  "void (*hook)(void) = small_classify_kept;"
)

# A routine does its work itself, or hands some of it to a helper of its own, which may be large or recursive.
random_routine <- function(name) {
  statements <- function(most, result = expand_template("<result>")) {
    gsub("@", result, vapply(rep("<statement>", sample(most, 1)), expand_template, ""), fixed = TRUE)
  }
  variables <- c("x", "y", "size", "u", "v", "a", "b", "r", "s", "d")
  call <- function(depth) sprintf("%s_helper(%s, n, k, %s)", name, toString(variables), depth)
  target <- sample(c("u", "a", "r"), 1)
  helper <- if (runif(1) < 0.35) {
    c(
      sprintf("static __attribute__((noinline)) SEXP %s_helper(%s, int n, int k, int depth) { LOCALS",
              name, toString(paste("SEXP", variables))),
      sample(c("", "LARGE", sprintf("if (depth > 0) %s = KEEP(%s);", target, call("depth - 1"))), 1),
      statements(4, target), sprintf("RETURN(%s) }", target)
    )
  }
  c(
    helper,
    sprintf("SEXP %s(SEXP x, SEXP y, SEXP size, SEXP option) {", name),
    expand_template("<guard> int n = asInteger(size), k = asLogical(option); SEXP u = x, v = y; LOCALS counter = 0;"),
    "SEXP s = KEEP(labels(2)), d = KEEP(allocVector(INTSXP, 2)); INTEGER(d)[0] = 1; INTEGER(d)[1] = 2;",
    "SEXP r = KEEP(allocVector(VECSXP, 2)), a = R_NilValue, b = a; kept = v;",
    expand_template("u = KEEP(<new_leaf>); a = KEEP(<new_list>); b = KEEP(<new_list>); SET_VECTOR_ELT(r, 0, a);"),
    statements(9),
    if (!is.null(helper)) c(sprintf("%s = KEEP(%s);", target, call("k + 1")), statements(2)),
    expand_template("<ending> RETURN(<result>) }")
  )
}

random_arguments <- function() {
  values <- list(
    NULL, 1.5, c(1, 2), c(one = 1, two = 2), c(2L, 5L), 4L, c(TRUE, NA, FALSE), c("m", "n"), character(),
    matrix(1:6 / 2, 2), matrix(1:2, 1), list(1, "z"), list(one = 1L, two = list(2)), factor(c("f", "g")),
    structure(c(3, 4), class = "given"), array(c(1, 2), 2, list(c("e", "f")))
  )
  list(x = sample(values, 1)[[1]], y = sample(values, 1)[[1]], size = sample(0:3, 1), option = runif(1) < 0.5)
}
