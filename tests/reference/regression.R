# Simulates tests/data/regression_simulated.csv and writes R's results on it to regression.json.
# From the repository's root: Rscript tests/reference/regression.R
suppressMessages({
  library(MASS); library(car); library(sandwich); library(lmtest)
  library(marginaleffects); library(logistf); library(jsonlite); library(splines)
})
set.seed(11)
n <- 150
d <- data.frame(x = round(rnorm(n), 2), z = round(rlnorm(n, 1, 0.5), 2), k = sample(1:6, n, TRUE),
                g = sample(c("a", "b", "c"), n, TRUE), h = sample(c("p", "q"), n, TRUE),
                flag = rbinom(n, 1, 0.4), site = sample(1:15, n, TRUE))
eta <- with(d, 0.6 * x - 0.1 * z + 0.5 * (g == "b") + 0.4 * x * flag + rnorm(15, sd = 0.3)[site])
d$y <- round(5 + eta + rnorm(n, sd = sqrt(d$z) / 3), 2)
d$ok <- ifelse(rlogis(n) < eta, "yes", "no")
d$hits <- rbinom(n, d$k, plogis(eta))
d$count <- rnbinom(n, mu = d$z * exp(1 + eta / 3), size = 4)
d$cost <- round(rgamma(n, 5, 5 / exp(2 + eta / 4)), 2)
d$gappy <- ifelse(runif(n) < 0.1, NA, round(rnorm(n), 2))
d$rare <- as.integer(d$ok == "yes" & runif(n) < 0.1)
write.csv(d, "tests/data/regression_simulated.csv", row.names = FALSE, na = "")
d <- read.csv("tests/data/regression_simulated.csv", stringsAsFactors = TRUE)
new <- d[c(3, 1, 2), ]

tight <- glm.control(epsilon = 1e-13, maxit = 200)
columns <- function(...) lapply(list(...), function(x) I(unname(as.numeric(x))))

# mvreport's options, as R spells them.
fit_in_r <- function(formula, family = "gaussian", link = NULL, trials = NULL, exposure = NULL,
                     frequency_weights = NULL, precision_weights = NULL, ...) {
  rows <- if (is.null(frequency_weights)) d else d[rep(1:n, d[[frequency_weights]]), ]
  if (!is.null(trials)) formula <- sub("^(\\w+)", sprintf("cbind(\\1, %s - \\1)", trials), formula)
  if (!is.null(exposure)) formula <- sprintf("%s + offset(log(%s))", formula, exposure)
  given <- list(as.formula(formula), data = rows)
  if (!is.null(precision_weights)) given$weights <- rows[[precision_weights]]
  link <- if (is.null(link)) list() else list(link = link)
  fit <- switch(family,
    gaussian = do.call(lm, given),
    negative_binomial = do.call(glm.nb, c(given, link, list(control = glm.control(1e-11, 200)))),
    do.call(glm, c(given, list(control = tight, family = do.call(
      switch(family, gamma = "Gamma", quasi_poisson = "quasipoisson", family), link)))))
  fit$rows <- rows
  fit
}
covariance <- function(fit, options) {
  if (!is.null(options$cluster)) vcovCL(fit, cluster = fit$rows[names(fit$residuals), options$cluster], type = "HC1")
  else if (!is.null(options$se)) vcovHC(fit, type = options$se) else vcov(fit)
}

model <- function(formula, family = "gaussian", ..., slopes = FALSE) {
  options <- list(family = family, ...)
  fit <- fit_in_r(formula, family, ...)
  v <- covariance(fit, options)
  linear <- family == "gaussian"
  robust <- !is.null(options$se) || !is.null(options$cluster)
  df <- if (linear || (family %in% c("gamma", "quasi_poisson") && !robust)) fit$df.residual else Inf
  level <- if (is.null(options$level)) 0.95 else options$level
  tests <- coeftest(fit, v, df = df)
  wald <- linear || robust || identical(options$ci, "wald")
  ci <- if (wald) coefci(fit, level = level, vcov. = v, df = df) else suppressMessages(confint(fit, level = level))
  terms <- if (!robust) Anova(fit) else if (linear) Anova(fit, vcov. = v) else Anova(fit, vcov. = v, test.statistic = "Wald")
  terms <- terms[rownames(terms) != "Residuals", ]
  statistics <- list(n = nobs(fit), df_residual = fit$df.residual, deviance = deviance(fit))
  if (family != "quasi_poisson") statistics <- c(statistics, aic = AIC(fit), bic = BIC(fit))
  s <- summary(fit)
  if (!linear) statistics$null_deviance <- fit$null.deviance
  if (linear) statistics <- c(statistics, r2 = s$r.squared, r2_adjusted = s$adj.r.squared, sigma = s$sigma)
  if (linear && !robust) statistics$f <- s$fstatistic[[1]]
  if (family == "negative_binomial") statistics$theta <- fit$theta
  on_link <- predict(fit, new, se.fit = TRUE)
  found <- list(
    formula = formula, options = options, statistics = statistics,
    coefficients = columns(estimate = tests[, 1], std_error = tests[, 2], p_value = tests[, 4],
                           ci_low = ci[, 1], ci_high = ci[, 2]),
    term_tests = columns(statistic = terms[[grep("^F|Chisq$", names(terms))[1]]], df = terms$Df,
                         p_value = terms[[ncol(terms)]]))
  if (!robust) {
    inverse <- if (linear) identity else fit$family$linkinv
    ends <- inverse(on_link$fit + outer(on_link$se.fit, qt((1 + c(-level, level)) / 2, df)))
    found$predictions <- columns(estimate = inverse(on_link$fit), ci_low = pmin(ends[, 1], ends[, 2]),
                                 ci_high = pmax(ends[, 1], ends[, 2]))
  }
  if (linear && !robust) {
    weights <- if (is.null(options$precision_weights)) 1 else new[[options$precision_weights]]
    single <- predict(fit, new, interval = "prediction", level = level, weights = weights)
    found$predictions <- c(found$predictions, columns(prediction_low = single[, 2], prediction_high = single[, 3]))
  }
  if (slopes) {
    rows <- fit$rows
    effects <- avg_slopes(fit, newdata = rows, vcov = v, numderiv = "richardson")
    effects <- effects[order(effects$estimate), ]
    found$marginal_effects <- columns(estimate = effects$estimate, std_error = effects$std.error)
  }
  found
}

spellings <- c(
  "y ~ x * g + z", "y ~ (x + z + g)^2", "y ~ g/x", "y ~ x:g", "y ~ 0 + g * x", "y ~ x + z - 1",
  "y ~ x * z * h - x:z:h", "y ~ x %in% h + h", "log(y) ~ log(z) + sqrt(k) + exp(x)", "y ~ k + I(k^2)",
  "y ~ poly(z, 3) + scale(x) + scale(k, scale = FALSE)", "y ~ poly(z, 2, raw = TRUE) * h", "y ~ as.factor(k) + I(x > 1) + (z < 2)",
  "y ~ relevel(factor(k), ref = '3') + relevel(g, 'c')", "y ~ I(g == 'a') + I(k %in% c(2, 5))",
  "y ~ z + pmax(z - 3, 0) + sin(pi * x) + as.numeric(k > 3)", "y ~ x + offset(z / 10)",
  "I(y / z) ~ log(z, 2) + I((x - 1)^2)", "y ~ gappy + poly(z, 2) + scale(x)",
  "y ~ splines::ns(x, df = 4) + ns(log(z), 1)", "y ~ ns(gappy, 2) + ns(z, knots = c(2, 4))",
  "y ~ ns(x, 3, Boundary.knots = c(-0.5, 0.5))", "y ~ ns(pmax(x, 0), 4) + ns(pmin(k, 4), 3)")
robust <- function(se) list(
  model("y ~ x * h + g", se = se), model("y ~ x + g", se = se, precision_weights = "z"),
  model("ok ~ x + g", "binomial", se = se), model("hits ~ x + g", "binomial", trials = "k", se = se),
  model("count ~ x + g", "poisson", frequency_weights = "k", se = se),
  model("cost ~ x + g", "gamma", link = "log", se = se))
models <- c(
  lapply(spellings, model),
  unlist(lapply(paste0("HC", 0:3), robust), recursive = FALSE),
  lapply(c("logit", "probit", "cloglog"), function(link)
    model("ok ~ x * flag + g + log(z)", "binomial", link = link, slopes = TRUE)),
  lapply(c("inverse", "log", "identity"), function(link)
    model("cost ~ x + g", "gamma", link = link, slopes = TRUE)),
  lapply(c("log", "sqrt", "identity"), function(link) model("count ~ z + h", "poisson", link = link)),
  list(
    model("y ~ x * g + z + I(z^2)", slopes = TRUE),
    model("ok ~ ns(x, 3) * h + z", "binomial"),
    model("y ~ ns(z, 4)", frequency_weights = "k", slopes = TRUE),
    model("count ~ z + flag + offset(log(z) + flag / 2)", "poisson", slopes = TRUE),
    model("count ~ x + z", "poisson", exposure = "z", slopes = TRUE),
    model("y ~ x + g", precision_weights = "z", level = 0.9),
    model("y ~ x + g", frequency_weights = "k", slopes = TRUE),
    model("y ~ gappy + g", cluster = "site", precision_weights = "z"),
    model("ok ~ x + g", "binomial", ci = "wald"),
    model("ok ~ x + g", "binomial", level = 0.99),
    model("ok ~ 0 + x + z", "binomial"),
    model("ok ~ x + g", "binomial", cluster = "site", slopes = TRUE),
    model("ok ~ x * h", "binomial", frequency_weights = "k", slopes = TRUE),
    model("hits ~ x + g", "binomial", trials = "k", link = "probit"),
    model("cbind(hits, k - hits) ~ x + g", "binomial"),
    model("count ~ x * g", "poisson", exposure = "z"),
    model("count ~ x + g", "poisson", precision_weights = "k"),
    model("count ~ x + g", "quasi_poisson", exposure = "z"),
    model("count ~ x * h + log(z)", "negative_binomial", slopes = TRUE),
    model("count ~ x + g", "negative_binomial", exposure = "z", cluster = "site"),
    model("count ~ z + h", "negative_binomial", link = "sqrt")))

firth <- function(formula, rows) {
  fit <- logistf(as.formula(formula), rows, control = logistf.control(maxit = 500, gconv = 1e-10, xconv = 1e-10),
                 plcontrol = logistpl.control(maxit = 1000, xconv = 1e-8, lconv = 1e-8))
  list(formula = formula, chi2 = 2 * unname(fit$loglik["full"] - fit$loglik["null"]), coefficients = columns(
    estimate = coef(fit), std_error = sqrt(diag(fit$var)), p_value = fit$prob,
    ci_low = fit$ci.lower, ci_high = fit$ci.upper))
}
binary <- transform(d, ok = as.integer(ok == "yes"))

comparison <- function(formulas, ...) {
  options <- list(...)
  fits <- lapply(formulas, fit_in_r, ...)
  tests <- if (!is.null(options$se) || !is.null(options$cluster)) {
    waldtest(fits[[1]], fits[[2]], vcov = covariance(fits[[2]], options),
             test = if (options$family == "gaussian") "F" else "Chisq")
  } else if (options$family == "negative_binomial") do.call(lrtest, fits)
  else do.call(anova, c(fits, test = if (options$family == "gaussian") "F" else "LRT"))
  list(formulas = formulas, options = options, df = I(tests$Df[-1]), p_value = I(tests[[ncol(tests)]][-1]))
}

write_json(list(
  models = models,
  firth = list(firth("ok ~ x + g", binary), firth("ok ~ x + rare", binary)),
  six_rows = firth("y ~ x", data.frame(x = c(0, 0, 0, 0, 1, 1), y = c(0, 1, 0, 1, 1, 1))),
  every_level = with(list(fit = glm(ok ~ 0 + g + x, binomial, d)), list(
    null_deviance = fit$null.deviance, chi2 = lrtest(glm(ok ~ 1, binomial, d), fit)$Chisq[2])),
  # avg_slopes gives half of this, the slope of R's own predictions.
  spline_slope = with(list(fit = glm(ok ~ ns(x, 3) * h + z, binomial, d, control = tight)), mean(
    predict(fit, transform(d, x = x + 1e-5), "response") - predict(fit, transform(d, x = x - 1e-5), "response")) / 2e-5),
  # glm finds no start for this gamma model, and given one does not converge.
  gamma_with_offset = optim(c(20, 0), control = list(reltol = 1e-15), function(b) with(d, {
    mu <- b[1] + b[2] * x - z
    if (min(mu) > 0) sum(cost / mu + log(mu)) else Inf
  }))$par,
  standardised = I(unname(coef(lm(scale(y) ~ scale(x) + scale(z) + flag + g, d))[-1])),
  comparisons = list(
    comparison(c("y ~ x", "y ~ poly(x, 2) + g", "y ~ poly(x, 2) * g"), family = "gaussian"),
    comparison(c("y ~ x", "y ~ x + g"), family = "gaussian", se = "HC3"),
    comparison(c("ok ~ 1", "ok ~ x", "ok ~ x * g"), family = "binomial"),
    comparison(c("ok ~ x", "ok ~ x + g + z"), family = "binomial", cluster = "site"),
    comparison(c("count ~ x + offset(log(z))", "count ~ x + log(z)"), family = "poisson"),
    comparison(c("count ~ x", "count ~ x + g", "count ~ x + g + h"), family = "quasi_poisson"),
    comparison(c("count ~ x", "count ~ x + g"), family = "negative_binomial"))
), "tests/reference/regression.json", auto_unbox = TRUE, digits = I(11))
