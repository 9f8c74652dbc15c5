defmodule Ring do
  @moduledoc "One token goes round a ring of GenServers, once for each turn. Each counts its visits onto the token."
  @behaviour Stopwatch
  use GenServer

  @impl Stopwatch
  def start(agents) do
    pids = for _ <- 1..agents, do: elem(GenServer.start_link(__MODULE__, nil), 1)
    for {pid, next} <- Enum.zip(pids, tl(pids) ++ [hd(pids)]), do: :ok = GenServer.call(pid, {:link, next, self()})

    lap = fn first, last ->
      send(hd(pids), {:token, %{left: (last - first + 1) * agents, sum: 0}})
      receive do: ({:home, sum} -> {first, sum})
    end

    check = fn {first, sum}, last -> ^sum = agents * div((first + last) * (last - first + 1), 2) end
    %{lap: lap, check: check, per_turn: agents}
  end

  @impl GenServer
  def init(nil), do: {:ok, nil}

  @impl GenServer
  def handle_call({:link, next, home}, _from, nil), do: {:reply, :ok, {next, home, 0}}

  @impl GenServer
  def handle_info({:token, %{left: left, sum: sum}}, {next, home, visits}) do
    sum = sum + visits + 1
    if left == 1, do: send(home, {:home, sum}), else: send(next, {:token, %{left: left - 1, sum: sum}})
    {:noreply, {next, home, visits + 1}}
  end
end
