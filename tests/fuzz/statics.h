/* Comes before each file of the product, and gathers its variables that start as zero. */
#pragma clang section bss = "sandbox_statics"
