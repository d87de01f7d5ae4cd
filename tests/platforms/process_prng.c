/* bcryptprimitives.dll for Wine 8, which lacks it. Rust's standard library needs this one function. */
char SystemFunction036(void *buffer, int length);

int ProcessPrng(void *buffer, long long length) { return SystemFunction036(buffer, length) != 0; }
