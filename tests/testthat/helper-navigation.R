# A module with one of most things that navigation meets.
sample_module <- function() {
  parseIR('
    @count = internal global i32 7
    @.str = private constant [3 x i8] c"hi\\00"
    @table = global [2 x i32] [i32 7, i32 8]

    declare i32 @puts(ptr)
    declare i32 @personality(...)
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

    define i32 @choose(i32 %n, ptr %callback) {
    entry:
      %small = icmp slt i32 %n, 7
      br i1 %small, label %low, label %high
    low:
      %said = call i32 @puts(ptr @.str)
      br label %done
    high:
      switch i32 %n, label %done [ i32 8, label %spin  i32 9, label %low ]
    spin:
      %again = call i1 %callback()
      br i1 %again, label %spin, label %done
    done:
      %result = phi i32 [ %said, %low ], [ %n, %high ], [ 0, %spin ]
      ret i32 %result
    }

    define internal void @copy.part(ptr %0, ptr %1) {
      %3 = load i32, ptr %1
      store i32 %3, ptr %0
      call void @llvm.memcpy.p0.p0.i64(ptr %0, ptr %1, i64 4, i1 false)
      call void asm "nop", ""()
      ret void
    }

    define void @guarded() personality ptr @personality {
    entry:
      invoke i32 @puts(ptr null) to label %fine unwind label %failed
    fine:
      ret void
    failed:
      %pad = landingpad { ptr, i32 } cleanup
      resume { ptr, i32 } %pad
    }
  ')
}

names_of <- function(values) vapply(values, getName, "", USE.NAMES = FALSE)

restore <- function(x) unserialize(serialize(x, NULL))
