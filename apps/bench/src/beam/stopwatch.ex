defmodule Stopwatch do
  @moduledoc "Times a workload as `throughput/stopwatch.js` does, and prints the trial's line."

  @doc "Starts the processes. Returns the lap, its check, and how many deliveries one turn makes."
  @callback start(agents :: pos_integer) :: %{lap: fun, check: fun, per_turn: pos_integer}

  def main(workload, arguments) do
    [agents, lap, warm_up_ms, timed_ms] = Enum.map(arguments, &String.to_integer/1)

    # The process that runs `main` has the evaluator's garbage on its heap, so a new one does the work.
    Task.async(fn ->
      work = workload.start(agents)
      {_, warm} = stretch(work, div(lap + 3, 4), warm_up_ms * 1_000_000, 0, 0)
      {nanoseconds, last} = stretch(work, lap, timed_ms * 1_000_000, 0, warm)
      IO.puts(~s({"ms":#{nanoseconds / 1_000_000},"count":#{(last - warm) * work.per_turn}}))
    end)
    |> Task.await(:infinity)
  end

  defp stretch(work, size, least, spent, last) do
    {took, outcome} = :timer.tc(work.lap, [last + 1, last + size], :nanosecond)
    work.check.(outcome, last + size)

    if spent + took < least,
      do: stretch(work, size, least, spent + took, last + size),
      else: {spent + took, last + size}
  end
end
