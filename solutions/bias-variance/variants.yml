mistakes:
  - name: line-without-centring
    why: The slope is that of a line through the origin.
    edits:
      - {replace: "(x - x_mean) @ (y - y_mean) / ((x - x_mean) @ (x - x_mean))", with: "x @ y / (x @ x)"}
    caught_by: line_is_least_squares
    costs: [1]
  - name: median-and-root-error
    why: The constant is a median, and E_out is a root mean square.
    edits:
      - {replace: "return 0.0, np.mean(y)", with: "return 0.0, np.median(y)"}
      - {replace: "return np.mean((predict(h, GRID) - target(GRID)) ** 2)", with: "return np.mean((predict(h, GRID) - target(GRID)) ** 2) ** 0.5"}
    caught_by: [constant_is_least_squares, out_of_sample_error_is_right]
    costs: [1]
  - name: inputs-from-0-to-1
    why: Inputs come from rng.random, and so miss the left half of the range.
    edits:
      - {replace: "x = rng.uniform(-1, 1, n)", with: "x = rng.random(n)"}
    caught_by: sample_is_uniform_on_the_target
    costs: [2]
  - name: generator-ignored
    why: Samples come from NumPy's global generator, so the seed slider does nothing.
    edits:
      - {replace: "x = rng.uniform(-1, 1, n)", with: "x = np.random.uniform(-1, 1, n)"}
    caught_by: sample_follows_the_generator
    costs: [2]
  - name: summed-in-sample-error
    why: E_in is a sum, so it grows with N.
    edits:
      - {replace: "np.mean((predict(h, x) - y) ** 2)", with: "np.sum((predict(h, x) - y) ** 2)"}
    caught_by: in_sample_error_is_right
    costs: [2]
  - name: variance-along-x
    why: The variance is taken along each curve, and not across the training sets.
    edits:
      - {replace: "np.mean((curves - average) ** 2)", with: "curves.var(axis=1).mean()"}
    caught_by: variance_is_right
    costs: [3]
  - name: bias-averaged-before-squaring
    why: Errors of opposite sign cancel, so the bias seems to vanish.
    edits:
      - {replace: "np.mean((average - target(GRID)) ** 2)", with: "np.mean(average - target(GRID)) ** 2"}
    caught_by: bias_is_right
    costs: [3]
  - name: one-training-set-repeated
    why: Multiplying a list repeats one sample, so the variance is zero.
    edits:
      - {replace: "decompose(fit, [draw_sample(n, rng) for _ in range(experiments)])", with: "decompose(fit, [draw_sample(n, rng)] * experiments)"}
    caught_by: curves_are_right
    costs: [4]
  - name: noise-as-variance
    why: The noise is drawn with a standard deviation of σ².
    edits:
      - {replace: "rng.normal(0, noise, n)", with: "rng.normal(0, noise**2, n)"}
    caught_by: noise_has_the_given_size
    costs: [5]
  - name: clean-labels-out-of-sample
    why: E_out is still measured against the target, so σ² is missing.
    edits:
      - {replace: "target(GRID) + rng.normal(0, noise, curves.shape)", with: "target(GRID)"}
    caught_by: noisy_labels_raise_e_out
    costs: [5]
  - name: noisy-curves-without-noise
    why: The last task trains on exact labels.
    edits:
      - {replace: "noisy_sets = [draw_noisy_sample(n, noise, rng)", with: "noisy_sets = [draw_sample(n, rng)"}
    caught_by: noisy_curves_are_right
    costs: [6]
  - name: one-model-shown-twice
    why: A copied line puts the constant's numbers in both columns.
    edits:
      - {replace: "decompose(fit_line, samples))", with: "decompose(fit_constant, samples))"}
      - {replace: "for fit in [fit_constant, fit_line]]", with: "for fit in [fit_constant, fit_constant]]"}
    caught_by: [many_sets_figure_is_yours, curves_figure_is_yours]
    costs: [3, 4]
  - name: wrong-values-kept
    why: Slips in what each task draws, averages or returns, around functions that are otherwise right.
    edits:
      - {replace: "predict(best, GRID), color", with: "predict(best[::-1], GRID), color"}
      - {replace: "\"E_out\": out_of_sample_error(h)}", with: "\"E_out\": in_sample_error(h, x, y)}"}
      - {replace: "\"e_out\": np.mean((curves - target(GRID)) ** 2)", with: "\"e_out\": np.median((curves - target(GRID)) ** 2)"}
      - {replace: "for n in sizes]\n    return pd.DataFrame(rows, index=sizes)", with: "for n in sizes]\n    return pd.DataFrame(rows)"}
      - {replace: "| {\"e_out\": np.mean(", with: "| {\"bias2\": np.mean((curves.mean(axis=0) - new_labels) ** 2), \"e_out\": np.mean("}
      - {replace: "samples = [draw_noisy_sample(n, noise, rng)", with: "samples = [draw_sample(n, rng)"}
      - {replace: "noise, rng))\n    return pd.DataFrame(rows, index=sizes)", with: "noise, rng))\n    return pd.DataFrame(rows)"}
      - {replace: "NOISY_SIZES, experiments, noise, rng", with: "NOISY_SIZES, experiments, 0, rng"}
    caught_by:
      - best_figure_is_yours
      - one_set_figure_is_yours
      - errors_are_averaged
      - curves_have_a_row_a_size
      - noise_leaves_the_definitions
      - noisy_sets_figure_is_yours
      - noisy_curves_have_a_row_a_size
      - noisy_curves_figure_is_yours
  - name: no-text-panel
    why: The figure of task 5 gives no numbers.
    edits:
      - {replace: "noise**2})\n    write_numbers(text_ax, *numbers)", with: "noise**2})"}
    caught_by: figure_panels
    costs: [5]

alternatives:
  - name: polyfit-and-own-grid
    why: The line comes from np.polyfit, E_out from a finer grid, and the variance from the sample formula.
    edits:
      - {replace: "return slope, y_mean - slope * x_mean", with: "return np.polyfit(x, y, 1)"}
      - replace: "    return np.mean((predict(h, GRID) - target(GRID)) ** 2)"
        with: "    x = np.linspace(-1, 1, 1001)\n    return np.trapezoid((predict(h, x) - target(x)) ** 2, x) / 2"
      - {replace: "np.mean((curves - average) ** 2)", with: "curves.var(axis=0, ddof=1).mean()"}
  - name: other-random-draws
    why: The generator is used in another way, so every random number differs from the solution's.
    edits:
      - {replace: "x = rng.uniform(-1, 1, n)", with: "x = np.sort(1 - 2 * rng.random(n + 3)[3:])"}
      - {replace: "rng.normal(0, noise, n)", with: "noise * rng.standard_normal(2 * n)[::2]"}
  - name: no-sliders
    why: Without a front end, the student calls each function directly and words the numbers differently.
    edits:
      - {replace: "    interact(show, **sliders)", with: "    show(**start)"}
      - {replace: "{:7.3f}", with: "{:7.2f}"}
      - {replace: "    ax.plot(GRID, curves[:50].T, color=\"grey\", alpha=0.25, linewidth=0.6)\n", with: ""}
