defmodule OneToOne do
  @moduledoc "Each tick is sent to one GenServer, by its pid."
  @behaviour Stopwatch

  @impl true
  def start(_agents) do
    pid = Tally.start!(nil)

    lap = fn first, last ->
      Enum.each(first..last, &send(pid, {:tick, %{n: &1}}))
      Tally.collect([pid])
    end

    %{lap: lap, check: &Tally.check!/2, per_turn: 1}
  end
end
