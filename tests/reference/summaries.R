# Reference values for confusion, describe, correlation, scale, pcr and pca_classify.
# Run from the project's root: Rscript tests/reference/summaries.R
# tests/data/trial_simulated.csv is simulated here. Iris and Saratoga are credited in data/README.md.
suppressMessages({ library(caret); library(jsonlite) })

set.seed(11)
n <- 120
arm <- sample(c("control", "low", "high"), n, TRUE)
age <- round(rnorm(n, 55 + 4 * (arm == "high"), 9 + 3 * (arm == "low")), 1)
grade <- sample(c("I", "II", "III"), n, TRUE, c(.5, .3, .2))
ill <- rbinom(n, 1, .3)
trial <- data.frame(
  arm, sex = sample(c("female", "male"), n, TRUE), age,
  marker = round(rlnorm(n, .5 * (arm == "low") + age / 50, 1), 1),
  pressure = round(90 + .7 * age + rnorm(n, 0, 12)),
  site = sample(c("north", "south", "west"), n, TRUE, c(.7, .22, .08)),
  rare = rbinom(n, 1, .06), grade,
  graded = ifelse(runif(n) < .6, grade, sample(c("I", "II", "III"), n, TRUE)),
  ill, flagged = ifelse(runif(n) < .7, ill, rbinom(n, 1, .7)))
trial$marker[sample(n, 14)] <- NA
trial$pressure[sample(n, 9)] <- NA
trial$site[sample(n, 5)] <- NA
write.csv(trial, "tests/data/trial_simulated.csv", row.names = FALSE, na = "")
numbers <- trial[c("age", "marker", "pressure", "ill")]

confused <- function(actual, predicted, ...) {
  m <- confusionMatrix(factor(predicted), factor(actual), ...)
  hits <- diag(m$table)
  list(matrix = unclass(m$table), overall = m$overall, by_class = m$byClass,
       sensitivity_ci = t(mapply(function(x, n) binom.test(x, n)$conf.int, hits, colSums(m$table))),
       ppv_ci = t(mapply(function(x, n) binom.test(x, n)$conf.int, hits, rowSums(m$table))))
}

summarised <- function(x) {
  x <- x[!is.na(x)]
  list(n = length(x), distinct = length(unique(x)), mean = mean(x), sd = sd(x), min = min(x),
       q1 = quantile(x, .25), median = median(x), q3 = quantile(x, .75), max = max(x), iqr = IQR(x),
       cv = sd(x) / mean(x), skewness = e1071::skewness(x, type = 1),
       far_out = length(boxplot.stats(x, coef = 3)$out) * (IQR(x) > 0))
}

# Standardised differences by their definitions in Yang and Dalton (2012), averaged over pairs of groups.
smd <- function(x, g) mean(combn(unique(g), 2, function(pair) {
  if (is.numeric(x)) {
    a <- na.omit(x[g == pair[1]]); b <- na.omit(x[g == pair[2]])
    return(abs(mean(a) - mean(b)) / sqrt((var(a) + var(b)) / 2))
  }
  p <- prop.table(table(x, g), 2)[-1, pair, drop = FALSE]
  covariance <- function(q) diag(q, length(q)) - outer(q, q)
  gap <- p[, 1] - p[, 2]
  sqrt(drop(gap %*% MASS::ginv((covariance(p[, 1]) + covariance(p[, 2])) / 2) %*% gap))
}))
compared <- function(g) with(trial, {
  p <- c(oneway.test(age ~ g)$p.value, kruskal.test(marker, factor(g))$p.value,
         chisq.test(grade, g, correct = FALSE)$p.value, fisher.test(site, g)$p.value, fisher.test(rare, g)$p.value)
  list(p_value = p, p_adjusted = p.adjust(p, "holm"),
       smd = c(smd(age, g), smd(marker, g), smd(grade, g), smd(site, g), smd(factor(rare), g)),
       age_sd = tapply(age, g, sd), marker_q3 = tapply(marker, g, quantile, .75, na.rm = TRUE))
})

correlated <- function(method) {
  tests <- combn(names(numbers), 2, simplify = FALSE, function(pair) {
    test <- cor.test(numbers[[pair[1]]], numbers[[pair[2]]], method = method, exact = FALSE, conf.level = .9)
    list(pair = pair, p_value = test$p.value, ci = as.numeric(test$conf.int))
  })
  list(r = cor(numbers, use = "pairwise", method = method), n = crossprod(!is.na(numbers)), tests = tests,
       holm = p.adjust(sapply(tests, `[[`, "p_value"), "holm"))
}

oriented <- function(p) {
  signs <- apply(p$rotation, 2, function(v) sign(v[which.max(round(abs(v), 8))]))
  p$rotation <- sweep(p$rotation, 2, signs, "*"); p$x <- sweep(p$x, 2, signs, "*")
  p
}
flowers <- read.csv("data/iris.csv")
regressed <- function(scale) {
  x <- flowers[2:4]; y <- flowers$sepal_length
  p <- oriented(prcomp(x, scale. = scale))
  fit <- lm(y ~ p$x[, 1:2])
  back <- p$rotation[, 1:2] / if (scale) p$scale else 1
  back <- rbind(c(1, -colSums(back * p$center)), cbind(0, back))
  left_out <- sapply(seq_along(y), function(i) {
    q <- prcomp(x[-i, ], scale. = scale)
    new <- c(1, predict(q, x[i, ]))
    y[i] - sapply(1:4, function(k) sum(new[1:k] * lm.fit(cbind(1, q$x)[, 1:k, drop = FALSE], y[-i])$coefficients))
  })
  list(on_components = coef(fit), r2 = summary(fit)$r.squared, estimate = drop(back %*% coef(fit)),
       std_error = sqrt(diag(back %*% vcov(fit) %*% t(back))), leave_one_out_rmse = sqrt(rowMeans(left_out^2)))
}

two <- flowers[flowers$species != "setosa", ]
split_at <- function(score, quantile) {
  high <- score > quantile(score, quantile)
  list(scores = head(score), cut = quantile(score, quantile), high = as.vector(tapply(high, two$species, sum)),
       auc = as.numeric(pROC::auc(two$species, score, levels = c("versicolor", "virginica"), direction = "<")))
}
standardised <- oriented(prcomp(two[1:4], scale. = TRUE))
ridits <- sapply(two[1:4], function(x) sapply(x, function(value) mean(x < value) - mean(x > value)))
shares <- standardised$sdev[1:3]^2 / sum(standardised$sdev[1:3]^2)

write_json(list(
  confusion = list(two = confused(trial$ill, trial$flagged, positive = "1"), three = confused(trial$grade, trial$graded)),
  describe = lapply(numbers, summarised),
  table_one = list(sex = compared(trial$sex), arm = compared(trial$arm)),
  large_fisher = fisher.test(matrix(c(20, 14, 9, 2, 15, 22, 6, 5, 11, 19, 14, 1), 4), workspace = 2e8)$p.value,
  correlation = list(pearson = correlated("pearson"), spearman = correlated("spearman")),
  scale = head(scale(numbers)[complete.cases(numbers), ]),
  pcr = list(scaled = regressed(TRUE), unscaled = regressed(FALSE)),
  pca_classify = list(
    first = split_at(standardised$x[, 1], .3),
    weighted = split_at(drop(standardised$x[, 1:3] %*% shares), .3),
    pridit = split_at(oriented(prcomp(ridits, scale. = TRUE))$x[, 1], .3))
), "tests/reference/summaries.json", auto_unbox = TRUE, digits = I(14), pretty = 1)
