defmodule FanOut do
  @moduledoc "Each tick goes to every subscriber, through `Registry.dispatch/3`."
  @behaviour Stopwatch

  @impl true
  def start(agents) do
    {:ok, _registry} = Registry.start_link(keys: :duplicate, name: __MODULE__)
    pids = for _ <- 1..agents, do: Tally.start!({__MODULE__, :tick})

    lap = fn first, last ->
      Enum.each(first..last, &Tally.publish(__MODULE__, :tick, {:tick, %{n: &1}}))
      Tally.collect(pids)
    end

    %{lap: lap, check: &Tally.check!/2, per_turn: agents}
  end
end
