# The two-sided Mann-Whitney p of each key, from `key value` rows in two files with headers.
# It works from rank sums: by visiting every subset, by counting subsets, or by the normal curve.

FNR == 1 { side++; next }
!($1 in total) { keys[++key_count] = $1 }
{ values[$1, ++total[$1]] = $2 + 0; first[$1] += side == 1 }

# Doubled midranks are whole.
function rank_all(key,    i, j, equal) {
    ties = observed = 0
    for (i = 1; i <= size; i++) {
        rank[i] = equal = 0
        for (j = 1; j <= size; j++) {
            rank[i] += 2 * (values[key, j] < values[key, i])
            equal += values[key, j] == values[key, i]
        }
        rank[i] += equal + 1
        ties += equal * equal - 1
        if (i <= chosen) observed += rank[i]
    }
}

function tally(sum, count) {
    all += count
    if (sum <= observed) below += count
    if (sum >= observed) above += count
}

function visit(next_value, left, sum) {
    if (left == 0) return tally(sum, 1)
    for (; next_value + left - 1 <= size; next_value++)
        visit(next_value + 1, left - 1, sum + rank[next_value])
}

function count_subsets(    ways, low, high, i, k, sum, step) {
    ways[0] = 1; low[0] = high[0] = 0; step = ties ? 1 : 2
    for (i = 1; i <= size; i++)
        for (k = (i < chosen ? i : chosen) - 1; k >= 0 && chosen - k <= size - i + 1; k--) {
            for (sum = low[k]; sum <= high[k]; sum += step)
                ways[(k + 1) * 16384 + sum + rank[i]] += ways[k * 16384 + sum]
            if (k == i - 1 || low[k] + rank[i] < low[k + 1]) low[k + 1] = low[k] + rank[i]
            if (high[k] + rank[i] > high[k + 1]) high[k + 1] = high[k] + rank[i]
        }
    for (sum = low[chosen]; sum <= high[chosen]; sum += step)
        tally(sum, ways[chosen * 16384 + sum])
}

# The variance is that of sampling ranks without replacement, and the curve is a Taylor series.
function normal(    i, squares, z, term, sum) {
    for (i = 1; i <= size; i++) squares += (rank[i] - size - 1) ^ 2
    z = sqrt((observed - chosen * (size + 1)) ^ 2) - 1
    if (z <= 0) return 1
    z /= sqrt(squares * chosen * (size - chosen) / size / (size - 1))
    term = z
    for (i = 3; i < 400; i += 2) { sum += term; term *= z * z / i }
    return 1 - sum * exp(-z * z / 2) / sqrt(atan2(1, 0))
}

function p_value(key,    limit, p) {
    size = total[key]; chosen = first[key]; all = below = above = 0
    rank_all(key)
    limit = ties ? 25 : 50
    if (chosen > limit || size - chosen > limit) return normal()
    if (size <= 14) visit(1, chosen, 0); else count_subsets()
    p = 2 * (below < above ? below : above) / all
    return p < 1 ? p : 1
}

END { for (key = 1; key <= key_count; key++) printf "%s\t%.15g\n", keys[key], p_value(keys[key]) }
