# Reference values for the model checks. Run from the project's root: Rscript tests/reference/checks.R
# tests/data/checks_simulated.csv is simulated here; data/saratoga.csv is credited in data/README.md.
suppressMessages({library(car); library(lmtest); library(pROC); library(sandwich); library(jsonlite)})

set.seed(5)
n <- 160
d <- data.frame(x = round(rnorm(n), 2), dose = sample(1:6, n, TRUE), g = sample(c("a", "b", "c"), n, TRUE))
d$z <- round(0.8 * d$x + rnorm(n, sd = 0.6) + (d$g == "b"), 2)
d$copies <- sample(1:4, n, TRUE)
d$trials <- sample(3:12, n, TRUE)
eta <- -1 + 0.9 * d$x + 0.25 * d$dose - 0.6 * (d$g == "c")
d$event <- rbinom(n, 1, plogis(eta))
d$successes <- rbinom(n, d$trials, plogis(eta))
d$count <- rnbinom(n, mu = exp(0.8 + eta / 2), size = 3)
d$y <- round(10 + 2 * eta + 0.4 * d$x^2 + rnorm(n, sd = exp(0.3 * d$x)), 2)
d$site <- sample(1:25, n, TRUE)
d$cost <- round(rgamma(n, 4, 4 / exp(2 + eta / 3)), 2)
write.csv(d, "tests/data/checks_simulated.csv", row.names = FALSE, quote = FALSE)

tight <- glm.control(epsilon = 1e-14, maxit = 100)
repeated <- d[rep(seq_len(n), d$copies), ]
by_trial <- d[rep(seq_len(n), d$trials), ]
by_trial$event <- as.integer(sequence(d$trials) <= by_trial$successes)

performance <- function(formula, data) {
  m <- glm(formula, binomial, data, control = tight)
  p <- round(fitted(m), 12)
  curve <- roc(m$y, p, quiet = TRUE, direction = "<")
  list(auc = as.numeric(ci.auc(curve, method = "delong")), variance = var(curve), brier = mean((m$y - p)^2),
       sensitivity = rev(curve$sensitivities), specificity = rev(curve$specificities))
}
rows <- function(m) list(leverage = unname(hatvalues(m)), cooks_distance = unname(cooks.distance(m)),
                         residual = unname(if (inherits(m, "glm")) rstandard(m, type = "pearson") else rstandard(m)))
gvif <- function(m) { v <- vif(m); unname(if (is.matrix(v)) v[, 1] else v) }
unequal_variance <- function(m) unname(bptest(m)$p.value)
normality <- function(m) 1 - cor(sort(rstandard(m)), qnorm(ppoints(nobs(m), a = 3 / 8)))^2
curvature <- function(m, more) {
  wider <- update(m, more)
  if (!inherits(m, "glm")) return((1 - deviance(wider) / deviance(m)) * df.residual(m))
  anova(m, wider, test = "Rao")$Rao[2] / summary(m)$dispersion
}
# The same score test, with the variance of the two new scores from sandwich.
robust_curvature <- function(m, meat) {
  powers <- residuals(lm(cbind(d$x^2, d$x^3) ~ 0 + model.matrix(m), weights = m$weights))
  scores <- powers * estfun(m)[, 1]
  total <- colSums(scores)
  drop(total %*% solve(n * meat(structure(list(scores = scores), class = "scores")), total))
}
estfun.scores <- function(x, ...) x$scores
by_site <- function(x) meatCL(x, d$site, type = "HC0", cadjust = FALSE)
# Obuchowski's (1997) variance from every pair of rows, with one correction for the number of clusters.
clustered_auc <- function(m, cluster, w = rep(1, n)) {
  p <- round(fitted(m), 12); event <- m$y == 1
  wins <- outer(p[event], p[!event], ">") + outer(p[event], p[!event], "==") / 2
  own <- w[event] / sum(w[event]); other <- w[!event] / sum(w[!event])
  area <- drop(own %*% wins %*% other)
  totals <- rowsum(c(own * (wins %*% other - area), other * (drop(own %*% wins) - area)), c(cluster[event], cluster[!event]))
  c(area, sqrt(sum(totals^2) * length(totals) / (length(totals) - 1)))
}
slope <- function(m, covariance = vcov) {
  line <- glm(m$y ~ qlogis(fitted(m)), binomial, control = tight)
  unname(coeftest(line, covariance(line))[2, 1:2])
}

logit <- glm(event ~ x + z + dose + g, binomial, d, control = tight)
grouped <- glm(cbind(successes, trials - successes) ~ x + g, binomial("probit"), d, control = tight)
counts <- glm(count ~ x + z + g, poisson, d, control = tight)
linear <- lm(y ~ x + z + dose + g, d)
weighted <- lm(y ~ x + z + g, d, weights = trials)
copied <- lm(y ~ x + z + g, repeated)
houses <- lm(price ~ house_size + lot_size, read.csv("data/saratoga.csv"))
cloglog <- glm(event ~ x + z + dose + g, binomial("cloglog"), d, control = tight)
costs <- glm(cost ~ x + z + g, Gamma, d, control = tight)
quasi <- glm(count ~ x + z + g, quasipoisson("sqrt"), d, control = tight)
negative_binomial <- MASS::glm.nb(count ~ x + z + g, d, control = glm.control(1e-12, 100))
models <- list(logit = logit, cloglog = cloglog, grouped = grouped, counts = counts, quasi = quasi, costs = costs,
               negative_binomial = negative_binomial, linear = linear, weighted = weighted)

write_json(list(
  performance = list(
    plain = performance(event ~ x + z + dose + g, d), ties = performance(event ~ dose + g, d),
    frequency = performance(event ~ x + g, repeated), grouped = performance(event ~ x + g, by_trial)),
  rows = c(lapply(models, rows), list(copied = lapply(rows(copied), function(v) v[cumsum(d$copies)]))),
  gvif = c(lapply(c(models, list(copied = copied, houses = houses)), gvif),
           list(curved = gvif(lm(y ~ poly(x, 2) + z + g, d)))),
  unequal_variance = lapply(list(linear = linear, copied = copied, houses = houses), unequal_variance),
  normality = lapply(list(linear = linear, copied = copied, houses = houses), normality),
  curvature = lapply(models[c("logit", "cloglog", "costs", "linear", "weighted")], curvature, . ~ . + I(x^2) + I(x^3)),
  robust_curvature = list(HC0 = robust_curvature(logit, meat), cluster = robust_curvature(logit, by_site)),
  dispersion = lapply(models[c("counts", "grouped")], function(m) sum(residuals(m, "pearson")^2) / df.residual(m)),
  excess_zeros = list(
    counts = mean(d$count == 0) - mean(dpois(0, fitted(counts))),
    negative_binomial = mean(d$count == 0) - mean(dnbinom(0, negative_binomial$theta, mu = fitted(negative_binomial)))),
  clustered_auc = clustered_auc(logit, d$site),
  weighted_auc = clustered_auc(glm(formula(logit), binomial, d, weights = copies, control = tight), 1:n, d$copies),
  slope = slope(cloglog),
  clustered_slope = slope(cloglog, function(line) vcovCL(line, d$site, type = "HC0"))
), "tests/reference/checks.json", digits = I(9), auto_unbox = TRUE)
