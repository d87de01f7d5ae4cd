terms:
  io_read_bytes: 4 * io_read_words
  io_write_bytes: 4 * io_write_words

demo:
  io_read_words: 16 * io_read_lines
  io_write_words: 16 * io_write_lines
