#include "formats/trace_time.h"

#include "core/word.h"
#include "value/number.h"

enum { DECIMALS = 3, MAX_SAFE_DIGITS = 18, MAX_EXPONENT = 9999 };

/* Appends the digits to `value`, which has room for them. False if there is any other byte. */
static inline bool append_digits(Slice digits, int64_t *value)
{
    for (; digits.size >= sizeof(uint64_t); digits = slice_skip(digits, sizeof(uint64_t))) {
        const uint64_t values = word_load(digits.data) ^ EACH_BYTE('0');
        if (!word_holds_digits(values))
            return false;
        *value = *value * 100000000 + word_digits_value(values);
    }
    for (size_t i = 0; i < digits.size; i++) {
        if (!is_digit(digits.data[i]))
            return false;
        *value = *value * 10 + (digits.data[i] - '0');
    }
    return true;
}

/* The fast path: digits and three decimals, as PyTorch writes them. */
static inline bool parse_three_decimals(Slice text, int64_t *ns)
{
    if (text.size <= DECIMALS + 1 || text.size > MAX_SAFE_DIGITS + 1)
        return false;
    const size_t point = text.size - DECIMALS - 1;
    *ns = 0;
    return text.data[point] == '.' && append_digits(slice_head(text, point), ns) &&
           append_digits((Slice){text.data + point + 1, DECIMALS}, ns);
}

static Slice take_digits(Slice *text)
{
    size_t size = 0;
    while (size < text->size && is_digit(text->data[size]))
        size++;
    const Slice digits = slice_head(*text, size);
    *text = slice_skip(*text, size);
    return digits;
}

static bool take_byte(Slice *text, char byte)
{
    const bool is_next = text->size && text->data[0] == byte;
    *text = slice_skip(*text, is_next);
    return is_next;
}

/* The digit at `position` in `whole` followed by `fraction`, with zeros on both sides of them. */
static int digit_at(Slice whole, Slice fraction, int64_t position)
{
    if (position < 0 || (size_t)position >= whole.size + fraction.size)
        return 0;
    const size_t index = (size_t)position;
    return (index < whole.size ? whole.data[index] : fraction.data[index - whole.size]) - '0';
}

static bool parse_any(Slice text, int64_t *ns)
{
    const bool is_negative = take_byte(&text, '-');
    const Slice whole = take_digits(&text);
    const Slice fraction = take_byte(&text, '.') ? take_digits(&text) : SLICE("");
    const bool has_exponent = take_byte(&text, 'e') || take_byte(&text, 'E');
    int64_t exponent = 0, value = 0;
    if (whole.size == 0 || (has_exponent ? !number_parse_integer(text, &exponent) : text.size) ||
        exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT)
        return false;

    const int64_t digit_count = (int64_t)whole.size + exponent + DECIMALS;
    for (int64_t i = 0; i < digit_count; i++) {
        if (value > MAX_TRACE_NS / 10)
            return false;
        value = value * 10 + digit_at(whole, fraction, i);
    }
    value += digit_at(whole, fraction, digit_count) >= 5;
    *ns = is_negative ? -value : value;
    return value < MAX_TRACE_NS;
}

bool trace_parse_time(Slice microseconds, int64_t *ns)
{
    return parse_three_decimals(microseconds, ns) || parse_any(microseconds, ns);
}
